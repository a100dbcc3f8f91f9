"""A batch's results in the columns that `staffcast score` writes, and then their ids in the log."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import orjson
import polars as pl

from staffcast.decisions.rosters import PIECE_ROWS
from staffcast.inference.results import kept_name
from staffcast.tables.writer import workbook_bytes

_NOT_TEXT = {
    "row": pl.Int64,
    "probability": pl.Float64,
    "prediction": pl.Boolean,
    "model_version": pl.Int64,
}
_ONLY_IF_FILLED = ("employee_id", "horizon", "override")


class ResultSheet:
    def __init__(self, reasons: int) -> None:
        self._reasons = [f"reason_{rank + 1}" for rank in range(reasons)]
        self._own = [
            *("row", "employee_id", "probability", "prediction", "band", *self._reasons),
            *("horizon", "model_version", "warnings", "skipped", "error"),
            *("override", "prediction_id"),
        ]
        self._pieces: list[pl.DataFrame] = []
        self._is_wanted = True

    def add(self, results: Sequence[bytes]) -> None:
        """Parsed JSON is many times the size of a frame, so it is held a piece at a time."""
        rows = [self._cells(orjson.loads(result)) for result in results]
        headers = dict.fromkeys([*self._own, *(header for row in rows for header in row)])
        schema = {header: _NOT_TEXT.get(header, pl.String) for header in headers}
        self._pieces.append(pl.DataFrame(rows, schema, strict=False))

    def as_workbook(self) -> bytes:
        table = pl.concat(self._pieces, how="diagonal")
        kept = [header for header in table.columns if header not in self._own]
        empty = [header for header in _ONLY_IF_FILLED if not table[header].count()]
        table = table.select(*(table[h] for h in [*self._own[:2], *kept, *self._own[2:]]))
        slices = list(table.drop(empty).iter_slices(PIECE_ROWS)) or [table.drop(empty)]
        wanted = takewhile(lambda _: self._is_wanted, slices)
        return workbook_bytes(wanted, formats={"probability": "0.0%"})

    def close(self) -> None:
        """From any thread: `as_workbook` writes no more rows."""
        self._is_wanted = False

    def _cells(self, result: dict[str, Any]) -> dict[str, Any]:
        reasons = [reason["text"] for reason in result.get("reasons", ())]
        return {
            **{name: result.get(name) for name in self._own},
            **dict(zip(self._reasons, reasons, strict=False)),
            "model_version": result.get("model", {}).get("version"),
            "warnings": " ".join(result.get("warnings", ())) or None,
            "override": _ruling(result.get("override")),
            **{
                kept_name(header, self._own): value
                for header, value in result.get("kept", {}).items()
            },
        }


def _ruling(override: dict[str, Any] | None) -> str | None:
    if override is None:
        return None
    ruled = [override["band"], {True: "yes", False: "no", None: None}[override["prediction"]]]
    return f"{', '.join(filter(None, ruled))} ({override['time'][:10]})"
