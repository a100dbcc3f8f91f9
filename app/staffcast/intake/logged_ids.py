"""Ids as logs of format 1 hold them, where `1042.0` was not yet `1042`, and `NA` was an id."""

from staffcast.errors import RecordError
from staffcast.intake.ids import id_text

_MOST_ZEROS = 18  # as many decimal places as a database's export writes


def current_id(logged: str) -> str | None:
    """Who a logged id is today. None for a blank such as `NA`, which many people shared."""
    try:
        return id_text(logged)
    except RecordError:
        return None


def spellings(employee_id: str) -> list[str]:
    """Every form under which the log may hold someone, today's first."""
    given = employee_id.strip()
    current = current_id(given) or given
    zeros = range(1, _MOST_ZEROS + 1) if current.isascii() and current.isdigit() else ()
    return list(dict.fromkeys([current, given, *(f"{current}.{'0' * count}" for count in zeros)]))
