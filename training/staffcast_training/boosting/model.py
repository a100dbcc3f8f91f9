"""The attrition model, from examples to the files of a bundle."""

from dataclasses import dataclass, replace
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

_FITS = {"default": fit_default, "paper": fit_paper}


@dataclass(frozen=True)
class AttritionModel:
    estimator: Any  # a scikit-learn pipeline over the encoded, selected fields
    fields: tuple[Field, ...]
    search: Search
    validation: Validation  # of the first fit, which a refit keeps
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
        with threadpool_limits(1):
            estimator, _ = _FITS[self.recipe](examples.select(self.columns), self.seed, progress)
        return replace(self, estimator=estimator)


def fit_attrition(
    examples: Examples, recipe: Recipe, seed: int, progress: Progress
) -> AttritionModel:
    progress("Choosing the columns")
    with threadpool_limits(1):  # sums then come out the same however many cores there are
        search = select(examples, seed, rescore)
        selected = examples.select(search.kept)
        estimator, validate = _FITS[recipe](selected, seed, progress)
        rows, probabilities = validate()
    if len(selected.fields) < len(examples.fields):
        # The columns were picked to suit the searched rows, so those rows would flatter them.
        unseen = ~np.isin(examples.groups[rows], search.groups)
        rows, probabilities = rows[unseen], probabilities[unseen]
    validation = Validation(rows, probabilities)
    return AttritionModel(estimator, selected.fields, search, validation, recipe, seed)
