"""The attrition model, from examples to the files of a bundle."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from staffcast.bundle.manifest import MODEL_FILE
from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Field
from staffcast.tasks import Recipe
from staffcast_training.boosting import export
from staffcast_training.boosting.blend import Ladder, fit_blend, ladders, quick_ladders
from staffcast_training.boosting.trees import distil, fit_paper_trees
from staffcast_training.examples import Examples
from staffcast_training.fitted import Probabilities, Progress, Validation
from staffcast_training.gokf.selection import Search, select
from staffcast_training.gokf.table import shuffled

TREES_FILE = "gbt.joblib"


@dataclass(frozen=True)
class AttritionModel:
    estimator: Any
    fields: tuple[Field, ...]
    search: Search
    validation: Validation
    recipe: Recipe
    seed: int
    settings: list[Ladder]

    holds_people = False

    @property
    def columns(self) -> list[int]:
        return self.search.kept

    def predict(self, matrix: Matrix) -> Probabilities:
        with threadpool_limits(1):
            return self.estimator.predict_proba(matrix)[:, 1]

    def save(self, folder: Path) -> None:
        joblib.dump(self.estimator, folder / TREES_FILE, compress=3)
        graph = export.compile_trees(self.estimator, self.fields)
        (folder / MODEL_FILE).write_bytes(graph.SerializeToString())

    def probes(self, matrix: Matrix) -> Matrix:
        return export.probes(self.estimator, self.fields, matrix)

    def refit(self, examples: Examples, progress: Progress) -> "AttritionModel":
        with threadpool_limits(1):
            rows, examples = shuffled(examples, self.seed)
            return _fit(
                examples, rows, self.search, self.recipe, self.seed, self.settings, progress
            )


def fit_attrition(
    examples: Examples, recipe: Recipe, seed: int, progress: Progress
) -> AttritionModel:
    with threadpool_limits(1):
        rows, examples = shuffled(examples, seed)
        progress("Choosing columns")
        search = select(
            examples, seed, lambda e: fit_blend(e, quick_ladders(seed), 3, seed).out_of_fold
        )
        return _fit(examples, rows, search, recipe, seed, ladders(len(examples), seed), progress)


def _fit(examples, rows, search, recipe, seed, settings, progress):
    examples = examples.select(search.kept)
    progress("Fitting the trees")
    if recipe == "paper":
        estimator = fit_paper_trees(examples, seed)
        scores = np.empty(len(examples))
        for train, valid in examples.folds(3, seed):
            trees = fit_paper_trees(examples.take(train), seed)
            scores[valid] = trees.decision_function(examples.matrix[valid])
    else:
        blend = fit_blend(examples, settings, 5 if len(examples) < 20000 else 2, seed)
        settings, scores = [m.chosen for m in blend.members], blend.out_of_fold
        profiles = _profiles(examples.matrix, seed)
        estimator = distil(examples, profiles, blend.scores(profiles), seed)
    return AttritionModel(
        estimator, examples.fields, search, Validation(rows, expit(scores)), recipe, seed, settings
    )


def _profiles(matrix, seed, rates=(0.1, 0.25, 0.5), most=20_000, times=20):
    rng = np.random.default_rng(seed)
    count = min(times * len(matrix), most)
    rows, donors = (
        matrix[np.arange(count) % len(matrix)],
        matrix[rng.integers(len(matrix), size=count)],
    )
    return np.where(rng.random(rows.shape) < rng.choice(rates, (count, 1)), donors, rows)
