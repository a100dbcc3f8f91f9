"""Years, quarters and months, as a table of rosters may be labelled: FY24, 2024-Q1, Jan-24."""

import re
from datetime import date

from staffcast.values.dates import full_year
from staffcast.values.months import month_number
from staffcast.values.words import UnreadableError, Value, fold

_GAP = r"[-/._ ]*"
_YEAR = r"(?:[fc]y ?)?(?P<year>(?:19|20)\d\d)"
_SHORT_YEAR = r"(?:[fc]y ?|')?(?P<year>(?:19|20)?\d\d)"
_MONTH = r"(?P<month>0?[1-9]|1[0-2]|[^\W\d_]{3,10})"
_QUARTER = r"q(?P<quarter>[1-4])"
_SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR}年?",
        r"[fc]y ?(?P<year>\d\d)",
        rf"{_YEAR}[-/._ 年]*(?:[mp](?=\d))?{_MONTH}月?",
        rf"{_MONTH}[-/._ ]+{_SHORT_YEAR}",
        rf"{_SHORT_YEAR}{_GAP}{_QUARTER}",
        rf"{_QUARTER}{_GAP}{_SHORT_YEAR}",
    )
]


def period_start(value: Value) -> date | None:
    """The period's first day, or None if the value is no period."""
    text = fold(value)
    found = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    if found is None:
        return None
    parts = found.groupdict()
    month = parts.get("month") or str(3 * int(parts.get("quarter", 1)) - 2)
    try:
        return date(
            full_year(parts["year"]), int(month) if month.isdigit() else month_number(month), 1
        )
    except (UnreadableError, ValueError):
        return None
