"""A roster's results as columns."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import polars as pl

from staffcast.bundle.manifest import BANDS
from staffcast.errors import RecordError
from staffcast.inference.model import LoadedModel
from staffcast.intake.employment import EXPLANATIONS, Standing
from staffcast.intake.roster import Roster
from staffcast.intake.table_source import TableIds, TableSource
from staffcast.schema.encoder import Matrix
from staffcast.schema.headers import named_header
from staffcast.tables.table import column_name

_EXPLAINED_ROWS = 8192  # at a time


class Reasons:
    """The sentences of each row's `top` factors, from a function such as `Explainer.reasons`."""

    def __init__(self, find: Callable[[Matrix, int], list[list[dict[str, Any]]]], top: int) -> None:
        self._find, self._top = find, top

    def columns(self, matrix: Matrix) -> Sequence[pl.Series]:
        texts = [
            [reason["text"] for reason in reasons]
            for start in range(0, len(matrix), _EXPLAINED_ROWS)
            for reasons in self._find(matrix[start : start + _EXPLAINED_ROWS], self._top)
        ]
        return [
            pl.Series(
                f"reason_{rank + 1}",
                [row[rank] if rank < len(row) else None for row in texts],
                pl.String,
            )
            for rank in range(min(self._top, matrix.shape[1]))
        ]


def results(
    model: LoadedModel, roster: Roster, reasons: Reasons | None = None, keep: Sequence[str] = ()
) -> pl.DataFrame:
    """A row for each of a table's: its prediction, or else why it has none."""
    found = _predictions(model, roster, reasons)
    skipped, errors = (pl.Series(dtype=pl.String).clear(len(roster)) for _ in range(2))
    if len(roster.people) < len(roster):
        places = pl.Series(dtype=pl.UInt32).clear(len(roster))
        places.scatter(roster.people, np.arange(found.height))
        if shown := roster.answered_by:
            places.scatter(list(shown), places.gather(list(shown.values())))
        found = found.select(pl.all().gather(places))
        skipped = _explanations(roster).zip_with(pl.Series(roster.passed_over), skipped)
        errors.scatter(
            list(roster.problems), [str(RecordError(p)) for p in roster.problems.values()]
        )
    about = {**model.stated_horizon, "model_version": model.bundle.version}
    found = found.select(
        pl.exclude("warnings"),
        *(pl.lit(value).alias(name) for name, value in about.items()),
        "warnings",
        skipped=skipped,
        error=errors,
    )
    return pl.DataFrame([*_identity(roster, keep, found.columns), *found])


def kept_name(header: str, taken: Sequence[str]) -> str:
    """A kept pay band must not be taken for the score's."""
    return f"{header} (kept)" if header in taken else column_name(header)


def _identity(roster: Roster, keep: Sequence[str], taken: Sequence[str]) -> list[pl.Series]:
    """The row's number, the id if the table has one, and the columns to keep."""
    source, ids = roster.source, roster.ids
    assert isinstance(source, TableSource) and isinstance(ids, TableIds)
    columns = [source.table.row_numbers, *([ids.column] if ids.headers else [])]
    taken = [*taken, *(column.name for column in columns)]
    headers = dict.fromkeys(named_header(source.headers, "--keep", name) for name in keep)
    frame = source.table.frame
    return columns + [frame[h].alias(kept_name(h, taken)) for h in headers]


def _explanations(roster: Roster) -> pl.Series:
    texts = pl.Series([EXPLANATIONS.get(standing) for standing in Standing], dtype=pl.String)
    asides = roster.source.asides
    found = texts.gather(roster.standings.astype(np.uint32))
    return found.scatter(sorted(asides), [asides[at] for at in sorted(asides)]) if asides else found


def _predictions(model: LoadedModel, roster: Roster, reasons: Reasons | None) -> pl.DataFrame:
    """A row for each person."""
    probabilities = model.probabilities(roster.matrix)
    predictions, bands = model.verdicts(probabilities)
    return pl.DataFrame(
        [
            pl.Series("probability", probabilities),
            pl.Series("prediction", predictions),
            pl.Series("band", BANDS).gather(bands),
            *(reasons.columns(roster.matrix) if reasons else ()),
            _warnings(model, roster),
        ]
    )


def _warnings(model: LoadedModel, roster: Roster) -> pl.Series:
    """Each row's warnings as one text. Rows are unusual in few ways, so each is worded once."""
    matrix, general = roster.matrix, [*model.warnings, *roster.warnings]
    unusual = model.encoder.unusual(matrix)
    rows = np.flatnonzero(unusual.any(axis=1))
    ways = np.packbits(np.hstack([unusual[rows], np.isnan(matrix[rows])]), axis=1)
    keys = np.ascontiguousarray(ways).view(f"V{ways.shape[1]}").ravel()
    _, examples, way = np.unique(keys, return_index=True, return_inverse=True)
    worded = [[], *model.encoder.warnings(matrix[rows[examples]]).values()]
    chosen = np.zeros(len(matrix), np.uint32)
    chosen[rows] = way + 1

    def column(before: list[str]) -> pl.Series:
        texts = [" ".join(before + particular) or None for particular in worded]
        return pl.Series("warnings", texts, pl.String).gather(chosen)

    warnings = column(general)
    standings = roster.standings[roster.people]
    for standing in np.unique(standings[standings != Standing.EMPLOYED]):
        of_leavers = column([*general, EXPLANATIONS[Standing(standing)]])
        warnings = of_leavers.zip_with(pl.Series(standings == standing), warnings)
    return warnings
