"""The two ways to fit trees to the selected columns.

Each gives its estimator, and a function that cross-validates trees of the same kind.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from staffcast.schema.encoder import Matrix
from staffcast_training.boosting.blend import Blend, fit_blend
from staffcast_training.boosting.trees import distil, fit_published
from staffcast_training.examples import Examples, Rows
from staffcast_training.fitted import Probabilities, Progress, Validation
from staffcast_training.gokf.table import dense_width, sample_rows
from staffcast_training.teacher import Fold, invent_profiles, side_by_side

# Rows times features. A larger table is sampled, which bounds time and memory.
PAPER_CELLS = 2_000_000
TEACHER_CELLS = 40_000_000
PROFILE_CELLS = 6_000_000
VALIDATION_CELLS = 3_000_000

VALIDATION_ROWS = 60_000
SMALL_TABLE = 3000
PROFILES_PER_ROW = 80
MOST_INVENTED = 80_000
MOST_PROFILES = 200_000
MOST_PROFILES_OF_A_FOLD = 16_000
SWAPPED_SHARES = (0.1, 0.25, 0.5)


Validate = Callable[[], Validation]


def fit_paper(examples: Examples, seed: int, progress: Progress) -> tuple[Any, Validate]:
    progress("Fitting the trees")
    most = PAPER_CELLS // len(examples.fields)

    def validate() -> Validation:
        rows, folds = _folds(examples, most // 4, seed)
        trees = side_by_side(lambda fold: fit_published(examples.take(fold[0]), seed), folds)
        return Validation(rows, _out_of_fold(examples, folds, trees)[rows])

    return fit_published(examples.take(sample_rows(examples, most, seed)), seed), validate


def fit_default(examples: Examples, seed: int, progress: Progress) -> tuple[Any, Validate]:
    progress("Cross-validating the teacher")
    width = dense_width(examples.fields)
    used = sample_rows(examples, TEACHER_CELLS // width, seed)
    examples = examples.take(used)
    rows, folds = _folds(examples, VALIDATION_CELLS // width, seed)
    blend = fit_blend(examples, folds, seed)

    def trees_of(job: tuple[Fold, Blend]) -> Any:
        (training, _), own_blend = job
        known = examples.take(training)
        profiles = _profiles(known, seed)[:MOST_PROFILES_OF_A_FOLD]
        return distil(known, profiles, own_blend.scores_here(profiles), seed)

    def validate() -> Validation:
        trees = side_by_side(trees_of, list(zip(folds, blend.by_fold, strict=True)))
        return Validation(used[rows], _out_of_fold(examples, folds, trees)[rows])

    progress("Fitting the trees")
    profiles = _profiles(examples, seed)
    return distil(examples, profiles, blend.scores(profiles), seed), validate


def _out_of_fold(examples: Examples, folds: list[Fold], trees: list[Any]) -> Probabilities:
    probabilities = np.full(len(examples), np.nan)
    for (_, valid), own in zip(folds, trees, strict=True):
        probabilities[valid] = own.predict_proba(examples.matrix[valid])[:, 1]
    return probabilities


def _folds(examples: Examples, most: int, seed: int) -> tuple[Rows, list[Fold]]:
    """A sample of the rows, and folds that cover it."""
    rows = sample_rows(examples, min(most, VALIDATION_ROWS), seed)
    folds = examples.take(rows).folds(5 if len(rows) < SMALL_TABLE else 3, seed)
    return rows, [(rows[train], rows[valid]) for train, valid in folds if len(valid)]


def _profiles(examples: Examples, seed: int) -> Matrix:
    """What to ask the teacher about: real rows where there are plenty, or else invented ones."""
    affordable = PROFILE_CELLS // len(examples.fields)
    invented = min(PROFILES_PER_ROW * len(examples), MOST_INVENTED, affordable)
    if len(examples) >= invented:
        return examples.sample(min(MOST_PROFILES, affordable), seed).matrix
    return invent_profiles(examples.matrix, invented, seed, SWAPPED_SHARES).matrix
