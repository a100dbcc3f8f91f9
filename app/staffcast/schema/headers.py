"""Which of a table's headers, or a record's keys, holds what."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from staffcast.errors import InputError
from staffcast.schema.fields import Field, keys_of
from staffcast.values.words import header_key

_GAPS = re.compile(r"[\s_.-]+")
_MOST_LISTED = 40


def headers_named(headers: Sequence[str], name: str | None) -> list[str]:
    """Those that the name refers to, whatever their case and punctuation."""
    if name is None:
        return []
    key = header_key(name)
    return [header for header in headers if header_key(header) == key]


def find_header(headers: Sequence[str], name: str) -> str | None:
    """The one header that the name refers to, if any."""
    matches = [name] if name in headers else headers_named(headers, name)
    if len(matches) > 1:
        raise InputError(f"The columns {' and '.join(matches)} both match {name}. Keep one.")
    return matches[0] if matches else None


def named_header(headers: Sequence[str], option: str, name: str) -> str:
    """The header that the user gave to an option."""
    if header := find_header(headers, name):
        return header
    listed = ", ".join(headers[:_MOST_LISTED])
    raise InputError(f"{option}: the table has no column {name}. It has: {listed}.")


def input_headers(
    fields: Sequence[Field], headers: Sequence[str], unused: Collection[str] = ()
) -> dict[str, list[str]]:
    """By each field's name, every header that holds it: none, one, or several that must agree.

    `unused` are the training table's other columns, which are no input however alike they look.
    """
    taken = {*unused, *(key for field in fields for key in (field.name, field.header))}
    by_key = defaultdict(list)
    for header in headers:
        by_key[header_key(header)].append(header)

    def holding(field: Field) -> list[str]:
        own = (field.header, field.name)
        exact = [key for key in dict.fromkeys(own) if key in headers and key not in unused]
        for key in keys_of(field):
            alike = [header for header in by_key[header_key(key)] if header not in taken]
            if exact:  # beside Bonus, `BONUS` is the same column and `Bonus %` is another
                return exact + [h for h in alike if _spelling(h) in map(_spelling, exact)]
            if alike:
                return alike
        return []

    return {field.name: holding(field) for field in fields}


def require_inputs(
    fields: Sequence[Field], headers: Sequence[str], found: dict[str, list[str]]
) -> None:
    missing = [field.header for field in fields if not found[field.name]]
    for wanted in missing:
        if find_header(headers, f"{wanted} (2)"):
            raise InputError(f"The table has more than one column named {wanted}. Keep one.")
    if missing:
        raise InputError(f"The model needs columns that the table lacks: {', '.join(missing)}.")


def _spelling(header: str) -> str:
    return _GAPS.sub("", header).casefold()
