"""What a column's own values prove about its decimal mark, and the order of day and month."""

from collections.abc import Collection, Iterable, Mapping
from datetime import date
from typing import TYPE_CHECKING, Literal

from staffcast.schema.fields import Context, Field, Number, Tenure
from staffcast.values.dates import DateOrder, date_orders
from staffcast.values.numbers import decimal_mark

if TYPE_CHECKING:
    import polars as pl

EITHER_MARK = r"^[^0-9.,]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9.,%]*$"
DAY_AND_MONTH = r"^\s*(\d{1,2}[-/.]\d{1,2}[-/.]\d\d)"
_DOUBTFUL_CELLS = {Number: EITHER_MARK, Tenure: DAY_AND_MONTH}


def doubtful_cells(field: Field) -> str | None:
    """The pattern of the cells whose meaning the rest of the column could change."""
    return _DOUBTFUL_CELLS.get(type(field))


def proven_by(texts: Collection[str], today: date) -> Context:
    orders = date_orders(texts)
    order: DateOrder | Literal["mixed"] | None = (
        "mixed" if len(orders) > 1 else next(iter(orders), None)
    )
    return Context(today, decimal_mark(texts), order)


def survey(
    patterns: Mapping[str, str], pieces: "Iterable[pl.DataFrame]", today: date
) -> dict[str, Context]:
    """What each column proves, over all the pieces of a table of text.

    `patterns` has each column's `doubtful_cells`, by header.
    """
    seen: dict[str, set[str]] = {header: set() for header in patterns}
    for piece in pieces:
        for header, pattern in patterns.items():
            seen[header].update(_telling_texts(piece[header], pattern))
    return {header: proven_by(texts, today) for header, texts in seen.items()}


def _telling_texts(column: "pl.Series", pattern: str) -> Iterable[str]:
    """A few texts that prove all that the column proves."""
    if pattern == DAY_AND_MONTH:
        return column.str.extract(pattern).drop_nulls().unique()
    marked = column.filter(column.str.contains_any([".", ","]))
    # The mark shows in how digits are grouped, not in which they are.
    shapes = marked.str.replace_many(list("23456789"), ["1"] * 8).unique()
    return shapes.str.replace_all(r"([0-9]{4})[0-9]+", "$1").unique()
