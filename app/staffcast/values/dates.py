"""Dates as HR systems write them, and their many ways of saying "no date"."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal

from staffcast.values.months import month_number
from staffcast.values.words import UnreadableError, Value, fold, is_empty_field

DateOrder = Literal["day-first", "month-first"]

DAYS_PER_YEAR = 365.25

# The time and zone are dropped, not converted: midnight in Berlin is still that day.
_ZONE = r" ?(?:z|utc|gmt)?(?:[-+]\d\d:?\d\d|\+\d\d)?"
_TIME = rf"(?:(?:t|,? )\d{{1,2}}:\d{{2}}.*|{_ZONE})"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.年년] ?(\d{{1,2}})[-/.月월] ?(\d{{1,2}})[.日일]?{_TIME}")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:t?\d{6}z?)?")
_YEAR_LAST = re.compile(rf"(\d{{1,2}})[-/.] ?(\d{{1,2}})[-/.] ?(\d{{4}}|\d{{2}})\.?{_TIME}")
_MONTH = r"(?P<month>[^\W\d_]{3,10})"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er)?"
_GAP = r"(?: de |[-/., ]*)"
_NAMED = (
    re.compile(rf"{_DAY}{_GAP}{_MONTH}{_GAP}(?P<year>\d{{4}}|\d{{2}}){_TIME}"),
    re.compile(rf"{_MONTH}{_GAP}{_DAY}[-/., ]+(?P<year>\d{{4}}|\d{{2}}){_TIME}"),
    re.compile(rf"(?P<year>\d{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}{_TIME}"),
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
_MILLISECONDS = re.compile(r"\\?/date\((-?\d{1,15})(?:[-+]\d{4})?\)\\?/|(\d{12,13}|25340\d{10})")
_SECONDS = re.compile(r"\d{9,10}")
_SERIAL = re.compile(r"(\d{5}|2958465)(?:[.,]\d+)?")
_NO_DATE = re.compile(
    rf"(?:0000[-/.]?00[-/.]?00|00[-/.]00[-/.]0000|1900-01-00|(?:0?1/0|00[./]01)[./]1900){_TIME}"
)

EARLIEST, LATEST = date(1901, 1, 1), date(2099, 1, 1)
# Where there is no date, .NET, Windows, pandas, SQL Server, Excel, Dynamics and Oracle write these.
_CALENDAR_EDGES = {
    *("0001-01-01", "1601-01-01", "1677-09-21", "1753-01-01", "1899-12-30"),
    *("2154-12-31", "2262-04-11", "4712-12-31"),
}


class AmbiguousDateError(UnreadableError):
    """The day and the month could each be the other."""


@lru_cache(maxsize=2**15, typed=True)  # a workforce has far fewer hire dates than people
def read_date(value: Value, order: DateOrder | None = None) -> date | None:
    """The calendar day, or None for a blank or a "no date" marker."""
    text = fold(value)
    if is_empty_field(value) or _NO_DATE.fullmatch(text):
        return None
    try:
        day = _parse(text, order)
    except UnreadableError:
        raise
    except (ValueError, OverflowError):
        raise UnreadableError("expected a date that exists, such as 2024-03-31") from None
    if EARLIEST <= day < LATEST:
        return day
    if _stands_for_no_date(day):
        return None
    raise UnreadableError(f"expected a date from {EARLIEST.year} to {LATEST.year - 1}")


def date_orders(texts: Iterable[str]) -> set[DateOrder]:
    """The orders that a column's own values prove: none, one, or both if it is mixed."""
    proven: set[DateOrder] = set()
    for text in texts:
        if (parts := _YEAR_LAST.fullmatch(fold(text))) and (order := _forced_order(parts)):
            proven.add(order)
    return proven


def proven_order(values: Iterable[Value]) -> DateOrder | None:
    """A column's order, where its values prove exactly one."""
    orders = date_orders({str(value) for value in values})
    return orders.pop() if len(orders) == 1 else None


def _stands_for_no_date(day: date) -> bool:
    """Whether it is a calendar's edge, such as 1900-01-01 or 2999-12-31, and no slip in typing."""
    turn_of_a_century = day.year % 100 in (0, 99) and (day.month, day.day) in ((1, 1), (12, 31))
    return turn_of_a_century or day.year == date.max.year or day.isoformat() in _CALENDAR_EDGES


def _parse(text: str, order: DateOrder | None) -> date:
    if parts := _SERIAL.fullmatch(text):
        return date(1899, 12, 30) + timedelta(days=int(parts[1]))
    if parts := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        return date(int(parts[1]), int(parts[2]), int(parts[3]))
    if parts := _YEAR_LAST.fullmatch(text):
        return _numeric_date(parts, order)
    if _SECONDS.fullmatch(text):
        return date(1970, 1, 1) + timedelta(seconds=int(text))
    if parts := _MILLISECONDS.fullmatch(text):
        return date(1970, 1, 1) + timedelta(milliseconds=int(parts[1] or parts[2]))
    for pattern in _NAMED:
        if parts := pattern.fullmatch(_WEEKDAY.sub("", text)):
            return date(full_year(parts["year"]), month_number(parts["month"]), int(parts["day"]))
    raise UnreadableError("expected a date, such as 2024-03-31")


def _numeric_date(parts: re.Match[str], order: DateOrder | None) -> date:
    first, second = int(parts[1]), int(parts[2])
    order = _forced_order(parts) or order
    if order is None and first != second and max(first, second) <= 12:
        raise AmbiguousDateError("the day or the month could come first; write it as YYYY-MM-DD")
    month, day = (first, second) if order == "month-first" else (second, first)
    return date(full_year(parts[3]), month, day)


def _forced_order(parts: re.Match[str]) -> DateOrder | None:
    first, second = int(parts[1]), int(parts[2])
    if first > 12 >= second:
        return "day-first"
    return "month-first" if second > 12 >= first else None


def full_year(digits: str) -> int:
    """A two-digit year is the latest one that is at most five years ahead."""
    if len(digits) == 4:
        return int(digits)
    latest = date.today().year + 5
    return latest - (latest - int(digits)) % 100
