"""A whole column of dates. Each distinct text is read once, by `read_date`."""

from datetime import date

import polars as pl

from staffcast.errors import without_frames
from staffcast.values.dates import EARLIEST, LATEST, DateOrder, read_date
from staffcast.values.words import UnreadableError

TIME_OF_DAY = r"[T ]\d{1,2}:\d{2}.*$"


def read_dates(
    cells: pl.Series, order: DateOrder | None
) -> tuple[pl.Series, dict[int, UnreadableError]]:
    """The days, null where there is none, and why each unreadable cell is so, by position."""
    if cells.dtype in (pl.Date, pl.Datetime):
        cells = cells.dt.date()
        if cells.is_between(EARLIEST, LATEST, closed="left").all():
            return cells, {}
    else:
        cells = cells.cast(pl.String)
        if cells.str.contains(":", literal=True).any():  # or every cell could be distinct
            cells = cells.str.replace(TIME_OF_DAY, "")
    distinct = cells.unique().drop_nulls()
    days: list[date | None] = []
    errors = {}
    for code, text in enumerate(distinct.cast(pl.String)):
        try:
            days.append(read_date(text, order))
        except UnreadableError as error:
            days.append(None)
            errors[code] = without_frames(error)
    codes = cells.replace_strict(distinct, range(len(days)), default=None, return_dtype=pl.UInt32)
    failed = codes.is_in(list(errors)).arg_true()
    problems = {at: errors[code] for at, code in zip(failed, codes.gather(failed), strict=True)}
    return pl.Series(cells.name, days, pl.Date).gather(codes), problems
