"""How a reason says an input's value, where its header and a bare number would not do."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Phrase:
    """In `text` and `negative`, `{}` stands for the value with its unit. All are optional.

    With the unit `month`, `{} since the last pay change` gives "26 months since the last pay
    change". With no `text`, a reason says "Header: value".
    """

    # A noun in the singular, such as `month`; `%` for a fraction; or a currency's sign or code.
    unit: str | None = None
    text: str | None = None
    negative: str | None = None  # for a value below zero, which then loses its sign
    zero: str | None = None  # for zero, or a flag's no
    blank: str | None = None
