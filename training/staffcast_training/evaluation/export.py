"""model.onnx, run as the service runs it and checked against the originals."""

from pathlib import Path

import numpy as np

from staffcast.bundle.manifest import MODEL_FILE
from staffcast.errors import StaffcastError
from staffcast.inference.model import DECIMALS
from staffcast.inference.session import Session
from staffcast.schema.encoder import Matrix
from staffcast_training.examples import Examples
from staffcast_training.fitted import Fitted, Probabilities

TOLERANCE = 1e-5
_CHECKED_ROWS = 2000


class Export:
    """A fitted model, saved to a folder and verified on the examples."""

    def __init__(self, fitted: Fitted, folder: Path, examples: Examples, seed: int) -> None:
        fitted.save(folder)
        self.fitted = fitted
        self._session = Session((folder / MODEL_FILE).read_bytes(), "cpu")
        self._verify(examples, seed)

    def probabilities(self, matrix: Matrix) -> Probabilities:
        """(rows, inputs) to (rows,), exactly as the predictor answers."""
        return self._session.run(matrix).astype(np.float64).round(DECIMALS)

    def _verify(self, examples: Examples, seed: int) -> None:
        real = examples.sample(_CHECKED_ROWS, seed).select(self.fitted.columns).matrix
        matrix = np.concatenate([real, self.fitted.probes(real)])
        gap = np.abs(self._session.run(matrix) - self.fitted.predict(matrix)).max()
        if not gap <= TOLERANCE:
            raise StaffcastError(
                f"{MODEL_FILE} differs from the trained model by {gap:.2g}, so nothing was "
                "published. Install the library versions that Staffcast pins, and train again."
            )
