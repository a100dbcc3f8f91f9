"""The two ways to fit trees to the selected columns. Each gives its estimator and validation."""

from typing import Any

import numpy as np

from staffcast.schema.encoder import Matrix
from staffcast_training.boosting.blend import fit_blend
from staffcast_training.boosting.trees import distil, fit_published
from staffcast_training.examples import Examples, Rows
from staffcast_training.fitted import Progress, Validation
from staffcast_training.gokf.table import dense_width, sample_rows
from staffcast_training.teacher import Fold, invent_profiles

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
SWAPPED_SHARES = (0.1, 0.25, 0.5)


def fit_paper(examples: Examples, seed: int, progress: Progress) -> tuple[Any, Validation]:
    progress("Fitting the trees")
    most = PAPER_CELLS // len(examples.fields)
    rows, folds = _folds(examples, most // 4, seed)
    probabilities = np.empty(len(examples))
    for train, valid in folds:
        trees = fit_published(examples.take(train), seed)
        probabilities[valid] = trees.predict_proba(examples.matrix[valid])[:, 1]
    trees = fit_published(examples.take(sample_rows(examples, most, seed)), seed)
    return trees, Validation(rows, probabilities[rows])


def fit_default(examples: Examples, seed: int, progress: Progress) -> tuple[Any, Validation]:
    progress("Cross-validating the teacher")
    width = dense_width(examples.fields)
    used = sample_rows(examples, TEACHER_CELLS // width, seed)
    examples = examples.take(used)
    rows, folds = _folds(examples, VALIDATION_CELLS // width, seed)
    blend = fit_blend(examples, folds, seed)
    progress("Fitting the trees")
    profiles = _profiles(examples, seed)
    trees = distil(examples, profiles, blend.scores(profiles), seed)
    return trees, Validation(used[rows], blend.teacher.out_of_fold)


def _folds(examples: Examples, most: int, seed: int) -> tuple[Rows, list[Fold]]:
    """A sample of the rows, and folds that cover it."""
    rows = sample_rows(examples, min(most, VALIDATION_ROWS), seed)
    folds = examples.take(rows).folds(5 if len(rows) < SMALL_TABLE else 3, seed)
    return rows, [(rows[train], rows[valid]) for train, valid in folds]


def _profiles(examples: Examples, seed: int) -> Matrix:
    """What to ask the teacher about: real rows where there are plenty, or else invented ones."""
    affordable = PROFILE_CELLS // len(examples.fields)
    invented = min(PROFILES_PER_ROW * len(examples), MOST_INVENTED, affordable)
    if len(examples) >= invented:
        return examples.sample(min(MOST_PROFILES, affordable), seed).matrix
    return invent_profiles(examples.matrix, invented, seed, SWAPPED_SHARES).matrix
