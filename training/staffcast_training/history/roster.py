"""The main table beside the history tables: who it says was employed, and what it repeats."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from staffcast.bundle.history import HistorySource
from staffcast.intake.history.rows import rows_of
from staffcast.intake.history.series import DatedValues
from staffcast.intake.history.staff import Staff
from staffcast.intake.history.timeline import as_of
from staffcast.values.horizons import Days
from staffcast.values.numbers import bare_number
from staffcast.values.words import fold, header_key
from staffcast_training.columns.calendar import NO_DATE, read_days
from staffcast_training.columns.column import Column
from staffcast_training.columns.options import DataOptions
from staffcast_training.history.screening import Screened
from staffcast_training.labels.cases import Cases

_COMPARED = 1000


def staff_of(columns: Mapping[str, Column], cases: Cases, options: DataOptions) -> Staff:
    """The cases to learn from, and after them the current staff."""
    assert cases.spells and cases.windows and cases.current and options.id
    ids = columns[options.id].tidy()

    def days(header: str | None) -> Days:
        if header is None:
            return np.full(len(ids), NO_DATE)
        order = {header: cases.date_orders[header]} if header in cases.date_orders else {}
        return read_days(columns[header], DataOptions(date_order={**options.date_order, **order}))[
            0
        ]

    jobs = {
        "id": ids,
        "hired": days(options.hired),
        "exited": days(options.exited),
        "resigned": cases.spells.counted,
    }
    today = np.full(len(cases.current.rows), cases.current.day, "datetime64[D]")
    pairs = {
        "id": ids.gather(np.append(cases.rows, cases.current.rows)),
        "day": np.append(cases.windows.days, today),
    }
    return Staff(pl.DataFrame(pairs).with_columns(employed=True), pl.DataFrame(jobs))


def latest_values(
    columns: Sequence[Column],
    owners: pl.Series,
    screened: Sequence[Screened],
    rows: Mapping[str, pl.DataFrame],
) -> dict[str, str]:
    """The table that holds each column's history, under its header or under another."""
    sample = np.unique(np.linspace(0, len(owners) - 1, _COMPARED).astype(np.int64))
    own = {column.header: _comparable(column.tidy().gather(sample)) for column in columns}
    held = {}
    for each in screened:
        name = each.table.name
        for header in each.columns + each.groupings:
            values = DatedValues(
                rows_of(rows[name], HistorySource(table=name, column=header))
            ).changes
            last_day = values.select(pl.repeat(pl.max("day"), len(sample))).to_series()
            latest = _comparable(as_of(values, owners.gather(sample), last_day)["value"])
            for column, cells in own.items():
                if header_key(column) == header_key(header) or _agree(cells, latest):
                    held[column] = name
    return held


def _comparable(cells: pl.Series) -> pl.Series:
    def spelled(cell: str | float) -> str:
        number = bare_number(cell, ".")
        return fold(cell) if number is None else f"{number:.5g}"

    return pl.Series([None if cell is None else spelled(cell) for cell in cells], dtype=pl.String)


def _agree(cells: pl.Series, latest: pl.Series) -> bool:
    """Far more often than two columns would that are mostly one value."""
    same, by_chance = (cells == latest).drop_nulls(), (cells == latest.reverse()).drop_nulls()
    if len(same) < len(cells) / 4 or by_chance.is_empty():
        return False
    return 1 - same.sum() / len(same) < (1 - by_chance.sum() / len(by_chance)) / 4
