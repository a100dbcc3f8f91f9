"""The cases to learn from: a row of the table, and what became of its person."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from staffcast.schema.columns import encode_column
from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Field, Tenure
from staffcast.tasks import Task
from staffcast.values.date_columns import TIME_OF_DAY
from staffcast.values.dates import DAYS_PER_YEAR, DateOrder, date_orders
from staffcast.values.horizons import Days
from staffcast.values.wording import count_of
from staffcast_training.columns.calendar import DAY, NEVER
from staffcast_training.columns.check import ColumnUse, DataCheck
from staffcast_training.columns.column import Codes, Column, Mask
from staffcast_training.columns.infer import enclosing_range
from staffcast_training.columns.options import DEFAULT_HORIZON, DataOptions
from staffcast_training.examples import Rows
from staffcast_training.labels.outcome import read_outcome
from staffcast_training.labels.snapshots import from_snapshots
from staffcast_training.labels.spells import Spells, from_spells
from staffcast_training.labels.windows import finished_windows
from staffcast_training.periods import Windows

ALL_EXITS_WARNING = (
    "Every exit counts as leaving, retirements, dismissals and layoffs too. --exit-reason COL "
    "with --resignation VALUE limits the outcome to resignations."
)
NO_HORIZON_WARNING = (
    "The table has no dates for the outcome, so the model has no horizon: it tells who resembles "
    "past leavers, not who will leave within a year. --hired COL with --exited COL gives it one."
)
_OUTCOMES = {"attrition": "the person leaves", "performance": "the person meets their goals"}


class CaseInput(NamedTuple):
    """An input whose value depends on the prediction date, and not only on the table's row."""

    field: Field
    values: Matrix  # (cases,)
    current: Matrix  # a value for each of `Cases.current.rows`


class Employed(NamedTuple):
    day: np.datetime64
    rows: Rows  # into the table


@dataclass(frozen=True, kw_only=True)
class Cases:
    rows: Rows  # (cases,) into the table
    outcome: Mask  # (cases,)
    words: str  # finishes "the chance that ..."
    positive: tuple[str, ...] = ()  # the target's values that mean yes
    outcome_hints: list[Mask]  # (table rows,) each: what no input may give away
    time_counts: list[NDArray[np.float64]] = field(
        default_factory=list
    )  # (table rows,) each, in days
    spells: Spells | None = None
    windows: Windows | None = None
    months: int | None = None
    current: Employed | None = None  # on the table's last day
    inputs: tuple[CaseInput, ...] = ()  # true on each date, so they are taken as they are
    date_orders: dict[str, DateOrder] = field(default_factory=dict)  # by header
    mixed_dates: tuple[str, ...] = ()  # columns with some dates in the other order


def from_target(task: Task, target: Column, options: DataOptions, check: DataCheck) -> Cases:
    positive, values = read_outcome(task, target, options.positive)
    rows = np.flatnonzero(target.filled)
    reason = f"The outcome: {values} in {positive.sum():,} of {len(rows):,} rows."
    check.columns.append(ColumnUse(target.header, "target", reason))
    check.removed(f"rows with no {target.header}", len(rows))
    if task == "attrition":
        check.warnings.append(NO_HORIZON_WARNING)
    words = _OUTCOMES[task]
    if options.positive:
        words += f" ({target.header} is {values})"
    yes = tuple(target.take(positive).values)
    return Cases(
        rows=rows, outcome=positive[rows], words=words, positive=yes, outcome_hints=[positive]
    )


def from_dates(
    columns: Mapping[str, Column], people: Codes, options: DataOptions, check: DataCheck
) -> Cases:
    read = from_snapshots if options.snapshot_date else from_spells
    spells = read(columns, people, options, check)
    months = options.horizon or DEFAULT_HORIZON
    windows = finished_windows(spells, months, check, often=bool(options.history))
    if not options.exit_reason:
        check.warnings.append(ALL_EXITS_WARNING)
    orders = {header: order for header, order in spells.date_orders.items() if order}
    verb = "resigns" if options.exit_reason else "leaves"
    current = _current(spells)
    soon = np.bincount(windows.rows, windows.left, len(people)) > 0
    return Cases(
        rows=windows.rows,
        outcome=windows.left,
        words=f"the person {verb} within {count_of(months, 'month')}",
        outcome_hints=[spells.exited < NEVER, soon],
        time_counts=_time_counts(spells),
        spells=spells,
        windows=windows,
        months=months,
        current=current,
        date_orders=orders,
        mixed_dates=tuple(h for h, order in orders.items() if _proven_orders(columns[h]) - {order}),
        inputs=(_tenure(options.hired, spells, windows, current),) if options.hired else (),
    )


def _proven_orders(column: Column) -> set[DateOrder]:
    return date_orders(column.texts.str.replace(TIME_OF_DAY, "").unique())


def _current(spells: Spells) -> Employed:
    day = spells.as_of if spells.snapshots is None else spells.snapshots[-1]
    return Employed(day, np.flatnonzero((spells.start <= day) & (day < spells.end)))


def _tenure(header: str, spells: Spells, windows: Windows, current: Employed) -> CaseInput:
    then = _days_between(spells.hired[windows.rows], windows.days)
    now = _days_between(spells.hired[current.rows], current.day)
    years = np.append(then, now) / DAYS_PER_YEAR
    low, high = 0, enclosing_range(years)[1]
    tenure = Tenure(
        name=header, header=header, low=low, high=high, order=spells.date_orders[header]
    )
    values, _ = encode_column(tenure, pl.Series(years, nan_to_null=True), date.today())
    return CaseInput(tenure, values[: len(then)], values[len(then) :])


def _time_counts(spells: Spells) -> list[NDArray[np.float64]]:
    """When each row was written, when its person was hired, and the time between the two."""
    written = spells.written
    return [
        _days_between(written, spells.as_of),
        _days_between(spells.hired, spells.as_of),
        _days_between(spells.hired, written),
    ]


def _days_between(earlier: Days, later: Days | np.datetime64) -> NDArray[np.float64]:
    days: NDArray[np.float64] = (later - earlier) / DAY
    return days
