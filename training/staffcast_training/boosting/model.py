"""The attrition model, from examples to the files of a bundle."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from threadpoolctl import threadpool_limits

from staffcast.bundle.manifest import MODEL_FILE
from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Field
from staffcast.tasks import Recipe
from staffcast_training.boosting import export
from staffcast_training.boosting.blend import rescore
from staffcast_training.boosting.recipes import fit_default, fit_paper
from staffcast_training.examples import Examples
from staffcast_training.fitted import Probabilities, Progress, Validation
from staffcast_training.gokf.selection import Search, select

TREES_FILE = "gbt.joblib"


@dataclass(frozen=True)
class AttritionModel:
    estimator: Any  # a scikit-learn pipeline over the encoded, selected fields
    fields: tuple[Field, ...]
    search: Search
    validation: Validation
    recipe: Recipe
    seed: int

    holds_people = False

    @property
    def columns(self) -> list[int]:
        return self.search.kept

    def predict(self, matrix: Matrix) -> Probabilities:
        with threadpool_limits(1):
            return np.asarray(self.estimator.predict_proba(matrix)[:, 1])

    def save(self, folder: Path) -> None:
        joblib.dump(self.estimator, folder / TREES_FILE, compress=3)
        graph = export.compile_trees(self.estimator, self.fields)
        (folder / MODEL_FILE).write_bytes(graph.SerializeToString())

    def probes(self, matrix: Matrix) -> Matrix:
        return export.probes(self.estimator, self.fields, matrix)

    def refit(self, examples: Examples, progress: Progress) -> "AttritionModel":
        return _fit(examples, self.search, self.recipe, self.seed, progress)


def fit_attrition(
    examples: Examples, recipe: Recipe, seed: int, progress: Progress
) -> AttritionModel:
    progress("Choosing the columns")
    with threadpool_limits(1):  # sums then come out the same however many cores there are
        search = select(examples, seed, rescore)
    return _fit(examples, search, recipe, seed, progress)


def _fit(
    examples: Examples, search: Search, recipe: Recipe, seed: int, progress: Progress
) -> AttritionModel:
    selected = examples.select(search.kept)
    fit = fit_paper if recipe == "paper" else fit_default
    with threadpool_limits(1):
        estimator, validation = fit(selected, seed, progress)
    if len(selected.fields) < len(examples.fields):
        # The columns were picked to suit the searched rows, so those rows would flatter them.
        unseen = ~np.isin(examples.groups[validation.rows], search.groups)
        validation = Validation(validation.rows[unseen], validation.probabilities[unseen])
    return AttritionModel(estimator, selected.fields, search, validation, recipe, seed)
