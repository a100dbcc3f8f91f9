"""Month names, in each language whose file lists them."""

from functools import cache

from staffcast.values.languages import expand, lists
from staffcast.values.words import UnreadableError, without_accents


def month_number(word: str) -> int:
    """The month that a lower-case name, or its first three letters or more, can only mean."""
    start, names = without_accents(word), _names()
    if start in names:
        return names[start]
    months = {month for name, month in names.items() if name.startswith(start)}
    if len(months) != 1:
        raise UnreadableError("expected a date, such as 2024-03-31")
    return months.pop()


@cache
def _names() -> dict[str, int]:
    years = (without_accents(listed.lower()).split(",") for listed in lists()["values", "months"])
    entries = (pair for year in years for pair in enumerate(year, 1))
    return {name: month for month, entry in entries for name in expand(entry)}
