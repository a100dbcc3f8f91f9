"""Columns of dates, as arrays of days."""

from collections.abc import Callable

import numpy as np

from staffcast.errors import InputError
from staffcast.intake.vocabulary import names_dates
from staffcast.values.date_columns import TIME_OF_DAY, read_dates
from staffcast.values.dates import AmbiguousDateError, DateOrder, date_orders, read_date
from staffcast.values.horizons import Days
from staffcast.values.numbers import bare_number
from staffcast.values.words import is_empty_field
from staffcast_training.columns.column import Column, Mask
from staffcast_training.columns.options import EVERY_COLUMN, DataOptions

DAY = np.timedelta64(1, "D")
NEVER = np.datetime64("9999-12-31")
NO_DATE = np.datetime64("NaT", "D")

_OTHER: dict[DateOrder, DateOrder] = {"day-first": "month-first", "month-first": "day-first"}
_FEW = 5


def is_date(column: Column) -> bool:
    """A bare number is a spreadsheet's serial date only if the header speaks of dates."""
    serials = names_dates(column.header)

    def reads(text: str) -> bool:
        read_date(text, "day-first")
        return not is_empty_field(text) and (serials or bare_number(text) is None)

    return column.share(reads) >= 0.8


def read_days(
    column: Column, options: DataOptions, misfits: Callable[[Days], Mask] | None = None
) -> tuple[Days, DateOrder | None]:
    """The dates, and the order of day and month under which the unclear ones were read.

    A spreadsheet swaps day and month in just those cells where it can, so the other cells can
    prove the wrong order. `misfits` marks the dates that the rest of the table contradicts.
    """
    if order := options.date_order.get(column.header):
        return _read(column, order), order
    proven = date_orders(column.texts.str.replace(TIME_OF_DAY, "").unique())
    given = options.date_order.get(EVERY_COLUMN)
    order = proven.pop() if len(proven) == 1 else given
    days = _read(column, order)
    if order is None or misfits is None or (wrong := misfits(days).sum()) < _FEW:
        return days, order
    swapped = _read(column, _OTHER[order])
    if misfits(swapped).sum() > wrong / 4:
        return days, order
    if given == _OTHER[order]:
        return swapped, given
    raise InputError(
        f"{column.header} seems to mix day-first and month-first dates: read as {order}, "
        f"{wrong:,} rows contradict the snapshots. Say how a date such as 03-04-2020 is meant, "
        f"most likely with --date-order '{column.header}={_OTHER[order]}'."
    )


def _read(column: Column, order: DateOrder | None) -> Days:
    days, problems = read_dates(column.texts, order)
    if any(isinstance(problem, AmbiguousDateError) for problem in problems.values()):
        raise InputError(
            f"In {column.header}, the day or the month could come first. Say which with "
            f"--date-order day-first or month-first, or for this column alone with "
            f"--date-order '{column.header}=month-first'."
        )
    messages = {code: str(problem) for code, problem in problems.items()}
    column.refuse(messages, "Correct or empty the cells.")
    read: Days = days.to_numpy()[column.codes]
    return read
