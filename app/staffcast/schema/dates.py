"""Dates as HR systems write them, and their many ways of saying "no date"."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Literal

from staffcast.schema.words import UnreadableError, Value, fold, is_empty_field

DateOrder = Literal["day-first", "month-first"]

DAYS_PER_YEAR = 365.25

# The time and zone are dropped, not converted: midnight in Berlin is still that day.
_TIME = r"(?:(?:t|,? )\d{1,2}:\d{2}.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})([-/.]?)(\d{{1,2}})\2(\d{{1,2}}){_TIME}")
_YEAR_LAST = re.compile(rf"(\d{{1,2}})[-/.](\d{{1,2}})[-/.](\d{{4}}|\d{{2}}){_TIME}")
_DAY_MONTH = re.compile(rf"(\d{{1,2}})[-. ]+([a-z]{{3}})[a-z]*[-., ]+(\d{{4}}|\d{{2}}){_TIME}")
_MONTH_DAY = re.compile(rf"([a-z]{{3}})[a-z]*[. ]+(\d{{1,2}}),? (\d{{4}}){_TIME}")
_MILLISECONDS = re.compile(r"/date\((-?\d{1,15})(?:[-+]\d{4})?\)/|(\d{12,15})")
_SERIAL = re.compile(r"(\d{5}|2958465)(?:[.,]\d+)?")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]

# Systems write a date at the edge of their calendar where there is none.
_EARLIEST, _LATEST = date(1901, 1, 1), date(2099, 1, 1)


class AmbiguousDateError(UnreadableError):
    """The day and the month could each be the other."""


def read_date(value: Value, order: DateOrder | None = None) -> date | None:
    """The calendar day, or None for a blank or a "no date" marker."""
    text = fold(value)
    if is_empty_field(value) or text.startswith(("0000-00-00", "00/00/0000", "00.00.0000")):
        return None
    try:
        day = _parse(text, order)
    except UnreadableError:
        raise
    except (ValueError, OverflowError):
        raise UnreadableError("expected a date that exists, such as 2024-03-31") from None
    return day if _EARLIEST <= day < _LATEST else None


def date_orders(texts: Iterable[str]) -> set[DateOrder]:
    """The orders that a column's own values prove: none, one, or both if it is mixed."""
    proven: set[DateOrder] = set()
    for text in texts:
        if (parts := _YEAR_LAST.fullmatch(fold(text))) and (order := _forced_order(parts)):
            proven.add(order)
    return proven


def _parse(text: str, order: DateOrder | None) -> date:
    if parts := _SERIAL.fullmatch(text):
        return date(1899, 12, 30) + timedelta(days=int(parts[1]))
    if (parts := _YEAR_FIRST.fullmatch(text)) and len(text) >= len("20240331"):
        return date(int(parts[1]), int(parts[3]), int(parts[4]))
    if parts := _YEAR_LAST.fullmatch(text):
        return _numeric_date(parts, order)
    if parts := _DAY_MONTH.fullmatch(text):
        return date(_year(parts[3]), _MONTHS.index(parts[2]) + 1, int(parts[1]))
    if parts := _MONTH_DAY.fullmatch(text):
        return date(int(parts[3]), _MONTHS.index(parts[1]) + 1, int(parts[2]))
    if parts := _MILLISECONDS.fullmatch(text):
        return date(1970, 1, 1) + timedelta(milliseconds=int(parts[1] or parts[2]))
    raise UnreadableError("expected a date, such as 2024-03-31")


def _numeric_date(parts: re.Match[str], order: DateOrder | None) -> date:
    first, second = int(parts[1]), int(parts[2])
    order = _forced_order(parts) or order
    if order is None and first != second:
        raise AmbiguousDateError("the day or the month could come first; write it as YYYY-MM-DD")
    month, day = (first, second) if order == "month-first" else (second, first)
    return date(_year(parts[3]), month, day)


def _forced_order(parts: re.Match[str]) -> DateOrder | None:
    first, second = int(parts[1]), int(parts[2])
    if first > 12 >= second:
        return "day-first"
    return "month-first" if second > 12 >= first else None


def _year(digits: str) -> int:
    """A two-digit year is the latest one that is at most five years ahead."""
    if len(digits) == 4:
        return int(digits)
    latest = date.today().year + 5
    return latest - (latest - int(digits)) % 100
