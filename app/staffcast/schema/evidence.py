"""What a column's own values prove about its decimal mark, and the order of day and month."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Literal

import polars as pl

from staffcast.schema.fields import Context, Field, Number, Tenure
from staffcast.values.dates import DateOrder, date_orders
from staffcast.values.numbers import decimal_mark

EITHER_MARK = r"^[^0-9.,]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9.,%]*$"
_DAY_AND_MONTH = r"^\s*(\d{1,2}[-/.]\d{1,2}[-/.]\d\d)"


def needs_evidence(field: Field, cells: pl.Series) -> pl.Series:
    """The cells whose meaning the rest of the column could change."""
    if not isinstance(field, Number | Tenure):
        return pl.repeat(False, len(cells), eager=True)
    return cells.str.contains(EITHER_MARK if isinstance(field, Number) else _DAY_AND_MONTH)


def survey(
    fields: Mapping[str, Field], pieces: Iterable[pl.DataFrame], today: date
) -> dict[str, Context]:
    """Each column's context, by header, from all the pieces of a table of text."""
    seen: dict[str, set[str]] = {header: set() for header in fields}
    for piece in pieces:
        for header, field in fields.items():
            seen[header].update(_patterns(field, piece[header]))
    return {header: Context(today, decimal_mark(s), _order(s)) for header, s in seen.items()}


def _patterns(field: Field, column: pl.Series) -> Iterable[str]:
    """A few texts that prove all that the column proves."""
    if isinstance(field, Tenure):
        return column.str.extract(_DAY_AND_MONTH).drop_nulls().unique()
    if not isinstance(field, Number):
        return ()
    marked = column.filter(column.str.contains_any([".", ","]))
    # The mark shows in how digits are grouped, not in which they are.
    shapes = marked.str.replace_many(list("23456789"), ["1"] * 8).unique()
    return shapes.str.replace_all(r"([0-9]{4})[0-9]+", "$1").unique()


def _order(texts: Iterable[str]) -> DateOrder | Literal["mixed"] | None:
    orders = date_orders(texts)
    return "mixed" if len(orders) > 1 else next(iter(orders), None)
