"""The performance model: a CHRNNA encoder and a KNN vote over its embeddings."""

from dataclasses import dataclass
from pathlib import Path

import joblib
import numpy as np
import onnx

from staffcast.bundle.manifest import MODEL_FILE
from staffcast.inference.session import Session
from staffcast.schema.encoder import Matrix
from staffcast.tasks import Recipe
from staffcast_training.chrnna.export import attach_vote, export_encoder
from staffcast_training.chrnna.learning import Epoch
from staffcast_training.chrnna.recipes import TrainedChrnna, train_as_published, train_by_default
from staffcast_training.examples import Examples
from staffcast_training.fitted import Probabilities, Progress, Validation

KERAS_FILE = "encoder.keras"
ENCODER_FILE = "encoder.onnx"
INDEX_FILE = "knn.joblib"

_PROBED_ROWS = 256


@dataclass(frozen=True)
class PerformanceModel:
    recipe: Recipe
    seed: int
    columns: list[int]
    trained: TrainedChrnna
    encoder: onnx.ModelProto  # already checked against the Keras original

    @property
    def validation(self) -> Validation:
        return self.trained.validation

    @property
    def learning_curve(self) -> list[Epoch]:
        return self.trained.learning_curve

    @property
    def holds_people(self) -> bool:
        return self.recipe == "paper"

    def predict(self, matrix: Matrix) -> Probabilities:
        """scikit-learn's vote on the exported encoder's embeddings.

        Keras rounds differently, which now and then would swap two of the paper's equal votes.
        """
        return self.trained.index.vote(Session(self.encoder.SerializeToString()).run(matrix))

    def save(self, folder: Path) -> None:
        self.trained.encoder.save(folder / KERAS_FILE)
        onnx.save(self.encoder, folder / ENCODER_FILE)
        joblib.dump(self.trained.index.as_estimator(), folder / INDEX_FILE, compress=3)
        onnx.save(attach_vote(self.encoder, self.trained.index), folder / MODEL_FILE)

    def probes(self, matrix: Matrix) -> Matrix:
        return _probes(matrix)

    def refit(self, examples: Examples, progress: Progress) -> "PerformanceModel":
        return fit_performance(examples, self.recipe, self.seed, progress, self.trained)


def fit_performance(
    examples: Examples,
    recipe: Recipe,
    seed: int,
    progress: Progress,
    earlier: TrainedChrnna | None = None,
) -> PerformanceModel:
    if recipe == "paper":
        trained = train_as_published(examples, seed, progress)
    else:
        trained = train_by_default(examples, seed, progress, earlier)
    progress("Exporting the encoder")
    encoder = export_encoder(trained.encoder, _probes(examples.matrix))
    return PerformanceModel(recipe, seed, list(range(len(examples.fields))), trained, encoder)


def _probes(matrix: Matrix) -> Matrix:
    """Real rows, points half-way between them, opposite rows, blanks, and one level throughout."""
    rows = matrix[:_PROBED_ROWS]
    flat = np.repeat(np.arange(1, 6, dtype=np.float32)[:, np.newaxis], matrix.shape[1], axis=1)
    halfway = (rows + np.roll(rows, 1, axis=0)) / 2
    with_a_blank = np.where(np.eye(*rows.shape), np.float32(np.nan), rows)
    return np.concatenate([rows, halfway, 6 - rows, with_a_blank, flat])
