"""Performance and attrition predictions from models trained on your own HR data."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from staffcast.inference.predictor import Predictor
    from staffcast.tasks import Device

__all__ = ["load"]


def load(
    task: str,
    models: str | Path = "models",
    *,
    version: int | None = None,
    device: Device = "auto",
) -> Predictor:
    """Open a task's live model, or the given version of it."""
    # Imported here so that the command line starts without NumPy and onnxruntime.
    from staffcast.bundle.store import ModelStore
    from staffcast.inference.predictor import Predictor
    from staffcast.tasks import as_task

    return Predictor(ModelStore(Path(models)).open(as_task(task), version), device)
