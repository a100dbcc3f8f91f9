"""Tables with a row for each person and date, and tables that list someone twice."""

from collections.abc import Callable
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from staffcast.errors import InputError
from staffcast.intake.cells import Order
from staffcast.intake.employment import LEAVERS, Employment, Standing, read_days
from staffcast.intake.source import Source
from staffcast.intake.vocabulary import header_role, speaks_of
from staffcast.values.dates import read_date
from staffcast.values.horizons import Days
from staffcast.values.numbers import bare_number
from staffcast.values.periods import period_start
from staffcast.values.words import UnreadableError, Value, fold

PersonCodes = NDArray[Any]  # (rows,) a code for each person, from 0
Standings = NDArray[np.uint8]

_ROWS_A_PERSON = 1.15  # from here on, a table with no telling header is searched for its dates
_PEOPLE_A_DATE = 5
_ROWS_ON_ROSTERS = 0.75  # the rest may be leavers' last rows, or headings


def number_people(hashes: NDArray[np.uint64]) -> PersonCodes:
    """A row with no id is a person of its own."""
    codes = np.unique(hashes, return_inverse=True)[1]
    unknown = hashes == 0
    return np.where(unknown, codes.max(initial=0) + np.cumsum(unknown), codes)


def whole_roster_days(days: Days, people: PersonCodes) -> Days:
    """The dates on which most of those employed have a row.

    A leaver's extra last row is on no such date. Taking it for a roster would count leavers only.
    """
    dated = ~np.isnat(days)
    days, people = days[dated], people[dated]
    order = np.lexsort((days, people))
    starts = np.diff(people[order], prepend=-1) != 0
    first, last = np.sort(days[order][starts]), np.sort(days[order][np.roll(starts, -1)])
    dates, rows = np.unique(days, return_counts=True)
    employed = first.searchsorted(dates, side="right") - last.searchsorted(dates)
    # Before the first full snapshot, the few people on record would otherwise count as everyone.
    full = rows > employed / 2
    whole: Days = dates[full & (rows >= np.max(rows[full], initial=0) / 20)]
    return whole


def named_snapshot_headers(source: Source, trained: str | None) -> list[str]:
    own = source.header(trained) if trained else None
    return [own] if own else [h for h in source.headers if header_role(h) == "snapshot date"]


def snapshot_days(
    source: Source, people: PersonCodes, trained: str | None, order_of: Callable[[str], Order]
) -> Days | None:
    """Each row's date, if the table holds several rosters. Its header or its shape says which."""
    named = named_snapshot_headers(source, trained)
    guessed = []
    if len(people) >= _ROWS_A_PERSON * len(np.unique(people)):
        known = {*named, *source.layout.employment.dates}
        others = [header for header in source.headers if header not in known]
        guessed = [h for h in others if _holds_few_dates(source, h)]
        guessed += [h for h in others if h not in guessed and speaks_of("period", h)]
    for header in named + guessed:
        days = _periods(source, header)
        if days is None:
            days = _dates(source, header, order_of(header))
        rosters = whole_roster_days(days, people)
        # The dates of courses or awards repeat too, but most of them list only some of the staff.
        are_rosters = header in named or np.isin(days, rosters).mean() > _ROWS_ON_ROSTERS
        if len(rosters) > 1 and are_rosters and not _stays_with_the_person(days, people):
            return days
    return None


def on_latest_roster(standings: Standings, days: Days, people: PersonCodes, day: date) -> Standings:
    """One row stands for each person: their last up to the day. The rest are other snapshots."""
    rosters = whole_roster_days(days, people)
    if rosters[0] > np.datetime64(day):
        raise InputError(
            f"The table's first snapshot is of {rosters[0]}, after the day asked about, {day}. "
            "Give a later --as-of."
        )
    latest = rosters[rosters <= np.datetime64(day)][-1]
    known = np.flatnonzero(days <= np.datetime64(day))
    known = known[np.lexsort((standings[known] == Standing.EMPLOYED, days[known]))]
    last = _last_of_each(known, people[known])

    found = np.full_like(standings, Standing.OTHER_SNAPSHOT)
    missing = (days[last] < latest) & (standings[last] == Standing.EMPLOYED)
    found[last] = np.where(missing, Standing.OFF_THE_ROSTER, standings[last])
    return found


def without_repeats(standings: Standings, people: PersonCodes, employment: Employment) -> Standings:
    """Rows with one id and one hire date are one person, as with two jobs. The last stands.

    A bare exit date may end one job of several. A status speaks of the person, so its row counts.
    """
    employed = standings == Standing.EMPLOYED
    rows = np.flatnonzero(employed | (employment.marked & np.isin(standings, LEAVERS)))
    last = _last_of_each(rows, _pairs(people[rows], employment.hired[rows]))
    found = standings.copy()
    found[employed] = Standing.REPEATED
    found[last] = standings[last]
    return found


def _dates(source: Source, header: str, order: Order) -> Days:
    days, unread = read_days(source.cells(header), order)
    unread = {at: why for at, why in unread.items() if at not in source.asides}
    if unread and _holds_few_dates(source, header):
        at, why = min(unread.items())
        raise InputError(f"{header}, row {source.row_numbers[at]}: {why}.")
    return days


def _periods(source: Source, header: str) -> Days | None:
    """Each row's period by its first day, if the column holds years, quarters or months."""
    starts = source.cells(header).map(period_start, "datetime64[D]")
    if np.isnat(starts).mean() > 1 - _ROWS_ON_ROSTERS:
        return None
    for month in (h for h in source.headers if h != header and speaks_of("month", h)):
        months = source.cells(month).map(_months_since_january, "timedelta64[M]")
        if not np.isnat(months).all():
            starts = (starts.astype("datetime64[Y]") + months).astype("datetime64[D]")
            break
    return starts


def _months_since_january(month: Value) -> int | None:
    start = period_start(f"2000 {fold(month)}")
    return start.month - 1 if start and month else None


def _last_of_each(rows: NDArray[np.intp], keys: NDArray[Any]) -> NDArray[np.intp]:
    return rows[::-1][np.unique(keys[::-1], return_index=True)[1]]


def _pairs(people: PersonCodes, days: Days) -> NDArray[np.int64]:
    dates, codes = np.unique(days, return_inverse=True)
    pairs: NDArray[np.int64] = people.astype(np.int64) * len(dates) + codes
    return pairs


def _stays_with_the_person(days: Days, people: PersonCodes) -> bool:
    """A snapshot's date tells a person's rows apart. A birth date does not."""
    count = len(np.unique(people))
    return len(np.unique(_pairs(people, days))) - count < (len(people) - count) / 2


def _holds_few_dates(source: Source, header: str) -> bool:
    values = source.cells(header).values
    if len(values) * _PEOPLE_A_DATE > len(source.row_numbers):
        return False
    return sum(map(_is_date, values)) > len(values) / 2


def _is_date(value: Value) -> bool:
    try:
        return bare_number(value) is None and read_date(value, "day-first") is not None
    except UnreadableError:
        return False
