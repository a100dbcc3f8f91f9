"""Lengths of time: `3 year(s), 2 month(s), 1 day(s)`, `3y 2m`, `18 months`, `P3Y2M`."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Literal, get_args

from staffcast.values.dates import DAYS_PER_YEAR
from staffcast.values.languages import phrases
from staffcast.values.words import UnreadableError, fold, without_accents

TimeUnit = Literal["years", "months", "weeks", "days"]

_DAYS_IN: dict[TimeUnit, float] = {
    "years": DAYS_PER_YEAR,
    "months": DAYS_PER_YEAR / 12,
    "weeks": 7,
    "days": 1,
}
# An amount and its unit, then whatever word joins it to the next.
_PART = re.compile(r"(\d{1,3}(?:,\d{3})+|\d{1,6}(?:[.,]\d{1,2}|\.\d+)?) ?([^\W\d_]+)[., ]*(\D*)")
_DRESSING = re.compile(r"^p(?=\d)|\(\w{1,2}\)|,? \d{1,2}:\d\d:\d\d(?:\.\d+)?$")
_THOUSANDS = re.compile(r",(?=\d{3})")
_LONGEST = 80
_EXPECTED = "expected a length of time, such as 3 years 2 months"


def read_duration(text: str, unit: TimeUnit) -> float:
    return sum(amount * (_DAYS_IN[part] / _DAYS_IN[unit]) for part, amount in spell_duration(text))


def is_duration(text: str) -> bool:
    try:
        return bool(spell_duration(text))
    except UnreadableError:
        return False


def largest_unit(texts: Iterable[str]) -> TimeUnit:
    """The unit in which to count a column of such texts."""
    units = {unit for text in texts for unit, _ in spell_duration(text)}
    return max(units, key=_DAYS_IN.__getitem__)


@lru_cache(maxsize=2**15)
def spell_duration(text: str) -> tuple[tuple[TimeUnit, float], ...]:
    """Each unit with its amount. They come largest first, so `1-2 years` is no length."""
    plain = _DRESSING.sub("", without_accents(fold(text[: _LONGEST + 1])))
    parts = list(_PART.finditer(plain))
    if not parts or len(text) > _LONGEST or "".join(part[0] for part in parts) != plain:
        raise UnreadableError(_EXPECTED)
    found: list[tuple[TimeUnit, float]] = []
    for amount, word, joiner in (part.groups() for part in parts):
        unit = _units().get(word)
        if unit is None or (joiner and joiner.strip() not in _joiners()):
            raise UnreadableError(_EXPECTED)
        if found and _DAYS_IN[unit] >= _DAYS_IN[found[-1][0]]:
            raise UnreadableError(_EXPECTED)
        found.append((unit, float(_THOUSANDS.sub("", amount).replace(",", "."))))
    if found[0][0] == "years" and found[0][1] >= 1000:  # the date 2019年3月26日
        raise UnreadableError(_EXPECTED)
    return tuple(found)


@cache
def _units() -> dict[str, TimeUnit]:
    units: tuple[TimeUnit, ...] = get_args(TimeUnit)
    return {word: unit for unit in units for word in phrases("units", unit, without_accents)}


@cache
def _joiners() -> set[str]:
    return {"&", *phrases("joiners", "and", without_accents)}
