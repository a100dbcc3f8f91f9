"""A dated table's own columns, as they stood on each prediction date."""

from dataclasses import replace
from zlib import crc32

import numpy as np

from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Number
from staffcast.schema.fields.inflation import Inflation
from staffcast.values.dates import DAYS_PER_YEAR
from staffcast.values.horizons import Days
from staffcast.values.odds import Floats
from staffcast_training import money
from staffcast_training.columns.check import DataCheck
from staffcast_training.columns.infer import enclosing_range
from staffcast_training.examples import Rows
from staffcast_training.labels.cases import CaseInput, Cases
from staffcast_training.labels.latest_values import Tenures, rewind
from staffcast_training.labels.spells import Spells

ONE_ROW_WARNING = (
    "With one row a person, each value is as it stood at the exit or the export, not on the "
    "earlier dates predicted from. Blanks, and whatever grows with time served, are kept from "
    "telling who stayed. A value that changed because someone was leaving can still flatter the "
    "test. Dated rows avoid that: see --snapshot-date and --history."
)


def on_each_date(columns: list[CaseInput], cases: Cases, check: DataCheck) -> list[CaseInput]:
    """`columns` hold the values of each case's row, as the table has them."""
    assert cases.spells and cases.windows and cases.current
    columns = [_in_current_money(column, cases, check) for column in columns]
    if cases.spells.snapshots is not None or not columns:
        return columns

    check.warnings.append(ONE_ROW_WARNING)
    spells, rows = cases.spells, cases.rows
    tenures = Tenures(
        predicted=_served(spells, rows, cases.windows.days),
        written=_served(spells, rows, spells.written[rows]),
        current=_served(spells, cases.current.rows, spells.written[cases.current.rows]),
    )
    rewound = [
        rewind(field, values, current, tenures, seed=crc32(field.header.encode()))
        for field, values, current in columns
    ]
    pairs = list(zip(columns, rewound, strict=True))
    if headers := [column.field.header for column, found in pairs if found.follows_tenure]:
        check.notes.append(
            f"These change with time served: {', '.join(headers)}. For earlier dates, each is "
            "wound back to what is usual at the tenure that the person had then."
        )
    return [column._replace(values=found.values) for column, found in pairs]


def _in_current_money(column: CaseInput, cases: Cases, check: DataCheck) -> CaseInput:
    """A number's range is also widened to hold today's staff."""
    assert cases.spells and cases.current
    field, values = column.field, np.append(column.values, column.current)
    if not isinstance(field, Number):
        return column
    rows = np.append(cases.rows, cases.current.rows)
    if money.is_money(field, values) and (inflation := _inflation(values, rows, cases.spells)):
        field = replace(field, inflation=inflation)
        values = money.restated(values, cases.spells.written[rows], inflation)
        check.notes.append(
            f"{field.header} rises by about {inflation.yearly_factor - 1:.1%} a year, so the model "
            f"takes it in the money of {inflation.days[-1]}. Send it as it is paid."
        )
    low, high = enclosing_range(values)
    cases_count = len(column.values)
    return CaseInput(replace(field, low=low, high=high), values[:cases_count], values[cases_count:])


def _inflation(amounts: Matrix, rows: Rows, spells: Spells) -> Inflation | None:
    rows, first = np.unique(rows, return_index=True)
    amounts, written = amounts[first], spells.written[rows]
    if spells.snapshots is not None:
        return money.inflation_over_rosters(amounts, written)
    left = written < spells.as_of
    stays = _served(spells, rows[left], written[left])
    return money.inflation_among_leavers(amounts[left], written[left], stays, spells.as_of)


def _served(spells: Spells, rows: Rows, days: Days) -> Floats:
    return np.asarray((days - spells.hired[rows]).astype(np.float64) / DAYS_PER_YEAR)
