"""Rows that are dated by a month, a quarter or a year. They count from its last day."""

import re
from datetime import date

import polars as pl

from staffcast.values.date_columns import read_dates
from staffcast.values.dates import DateOrder
from staffcast.values.horizons import add_months
from staffcast.values.months import month_number
from staffcast.values.words import UnreadableError, fold

_YEAR = r"(?:fy ?)?(?P<year>(?:19|20)\d\d)"
_PART = (
    r"(?:m?(?P<month>0?[1-9]|1[0-2])|q(?P<quarter>[1-4])|h(?P<half>[12])|(?P<name>[^\W\d]{3,10}))"
)
_PERIODS = [re.compile(p) for p in (f"{_YEAR}(?:[-/. ]?{_PART})?", f"{_PART}[-/. ]+{_YEAR}")]
_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6}


def named_period_end(text: str) -> date | None:
    """The last day of `2024-03`, `Mar 2024`, `2024 Q1`, `H1 2024` or `2024`."""
    parts = _PERIODS[0].fullmatch(fold(text)) or _PERIODS[1].fullmatch(fold(text))
    if parts is None:
        return None
    try:
        month = month_number(parts["name"]) if parts["name"] else 12
    except UnreadableError:
        return None
    for kind, months in _MONTHS_IN.items():
        if parts[kind]:
            month = int(parts[kind]) * months
    return _last_day(int(parts["year"]), month)


def read_periods(
    texts: pl.Series, order: DateOrder | None
) -> tuple[pl.Series, dict[int, UnreadableError]]:
    """The last days, and the texts that cannot be read. A whole date stands for its month."""
    days, problems = read_dates(texts, order)
    named = pl.Series([named_period_end(text) for text in texts], dtype=pl.Date)
    unread = {at: problem for at, problem in problems.items() if named[at] is None}
    return named.fill_null(days.dt.month_end()), unread


def _last_day(year: int, month: int) -> date:
    return add_months(date(year, 1, 31), month - 1)
