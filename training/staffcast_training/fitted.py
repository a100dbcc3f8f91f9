"""What the pipeline needs from either task's model."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from staffcast.schema.encoder import Matrix
from staffcast_training.examples import Examples, Rows

Probabilities = NDArray[np.float64]

# Told the name of each stage as it starts, for display.
Progress = Callable[[str], None]

# Fixed, so that a newer onnx package does not write files that older runtimes refuse.
IR_VERSION = 8
OPSET = 17


class Validation(NamedTuple):
    """Probabilities for some of the training rows, from models that had not seen them."""

    rows: Rows
    probabilities: Probabilities


class Fitted(Protocol):
    @property
    def columns(self) -> list[int]:
        """The training fields that the model uses, in the order that it takes them."""

    @property
    def validation(self) -> Validation: ...

    @property
    def holds_people(self) -> bool:
        """Whether the saved files keep a point for each real employee."""

    def predict(self, matrix: Matrix) -> Probabilities:
        """What the Keras and scikit-learn originals say of (rows, len(columns)) inputs."""

    def save(self, folder: Path) -> None:
        """Write the originals, and model.onnx compiled from them."""

    def probes(self, matrix: Matrix) -> Matrix:
        """Inputs, made from these, on which a wrong export would be most likely to show."""

    def refit(self, examples: Examples, progress: Progress) -> "Fitted":
        """The same recipe on more rows, with the same fields as were first offered.

        On a dated table, it may choose other columns among them.
        """
