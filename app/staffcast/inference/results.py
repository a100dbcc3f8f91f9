"""Predictions as columns."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from staffcast.bundle.manifest import BANDS
from staffcast.errors import RecordError
from staffcast.inference.predictor import Predictor
from staffcast.schema.encoder import Encoded, Matrix


class Reasons:
    """The sentences of each row's `top` factors, from a function such as `Explainer.reasons`."""

    def __init__(self, find: Callable[[Matrix, int], list[list[dict[str, Any]]]], top: int) -> None:
        self._find, self._top = find, top

    def columns(self, matrix: Matrix) -> Sequence[pl.Series]:
        rows = self._find(matrix, self._top) if len(matrix) else []
        return [
            pl.Series(
                f"reason_{rank + 1}",
                [row[rank]["text"] if rank < len(row) else None for row in rows],
                pl.String,
            )
            for rank in range(min(self._top, matrix.shape[1]))
        ]


def results(predictor: Predictor, encoded: Encoded, reasons: Reasons | None = None) -> pl.DataFrame:
    """A row for each encoded row: its prediction, or else its error."""
    manifest = predictor.manifest
    good = np.ones(len(encoded.matrix), np.bool_)
    good[list(encoded.problems)] = False
    matrix = encoded.matrix[good] if encoded.problems else encoded.matrix
    probabilities = predictor.probabilities(matrix)
    predictions, bands = predictor.verdicts(probabilities)
    found = pl.DataFrame(
        {"probability": probabilities, "prediction": predictions, "band": pl.Series(BANDS)[bands]}
    ).with_columns(*(reasons.columns(matrix) if reasons else ()), _warnings(predictor, matrix))
    errors = pl.repeat(None, len(good), dtype=pl.String, eager=True)
    if encoded.problems:
        places = pl.Series(np.where(good, np.cumsum(good) - 1, np.nan), nan_to_null=True)
        found = found.select(pl.all().gather(places.cast(pl.UInt32)))
        bad = sorted(encoded.problems)
        errors.scatter(bad, [str(RecordError(encoded.problems[row])) for row in bad])
    about: dict[str, Any] = {"horizon": manifest.horizon} if manifest.task == "attrition" else {}
    about["model_version"] = predictor.bundle.version
    constants = {name: pl.lit(value) for name, value in about.items()}
    return found.with_columns(**constants).select(pl.exclude("warnings"), "warnings", error=errors)


def _warnings(predictor: Predictor, matrix: Matrix) -> pl.Series:
    """Each row's warnings as one text. Rows are unusual in few ways, so each is worded once."""
    encoder, always = predictor.encoder, predictor.manifest.warnings
    unusual = encoder.unusual(matrix)
    rows = np.flatnonzero(unusual.any(axis=1))
    ways = np.packbits(np.hstack([unusual[rows], np.isnan(matrix[rows])]), axis=1)
    keys = np.ascontiguousarray(ways).view(f"V{ways.shape[1]}").ravel()
    _, examples, way = np.unique(keys, return_index=True, return_inverse=True)
    worded = encoder.warnings(matrix[rows[examples]]).values()
    texts = [" ".join(always + particular) or None for particular in [[], *worded]]
    chosen = np.zeros(len(matrix), np.uint32)
    chosen[rows] = way + 1
    return pl.Series("warnings", texts, pl.String).gather(chosen)
