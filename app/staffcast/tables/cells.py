"""Cells of any type as unpadded text that means what the cell meant."""

from collections.abc import Sequence
from decimal import Decimal

import polars as pl
import polars.selectors as cs

# Text such as 1.234 could be a thousand and more. A real number never is, so it gains a zero.
THREE_DECIMALS = r"^(-?[1-9][0-9]{0,2}\.[0-9]{3})$"
_NOT_A_VALUE = "(not a single value)"


def as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object):
        return _placeholder(column)
    if column.dtype == pl.Duration:
        return column.dt.total_days().cast(pl.String) + " days"
    if isinstance(column.dtype, pl.Datetime):
        return column.dt.to_string("%Y-%m-%d %H:%M:%S").str.strip_suffix(" 00:00:00")
    if column.dtype.is_float():
        return unambiguous(column.fill_nan(None).cast(pl.String).str.strip_suffix(".0"))
    if column.dtype.is_decimal():
        return unambiguous(column.cast(pl.String))
    return column.cast(pl.String).to_frame().select(unpadded(pl.all())).to_series()


def values_as_text(values: Sequence[object]) -> pl.Series:
    """The same for Python values, which may differ in type from row to row."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        return as_text(pl.Series(values, dtype=pl.String))
    if kinds == {int}:
        return pl.Series([None if v is None else str(v) for v in values], dtype=pl.String)
    numbers = [float(v) if isinstance(v, float | Decimal) else None for v in values]
    others = [_text(v) if n is None else None for v, n in zip(values, numbers, strict=True)]
    texts = as_text(pl.Series(others, dtype=pl.String))
    return as_text(pl.Series(numbers, dtype=pl.Float64)).fill_null(texts)


def unambiguous(numbers: pl.Series) -> pl.Series:
    return numbers.str.replace(THREE_DECIMALS, "${1}0")


def unpadded(cells: pl.Expr) -> pl.Expr:
    stripped = cells.str.strip_chars()
    return pl.when(stripped != "").then(stripped).name.keep()


def blanked(frame: pl.DataFrame, blanks: Sequence[str]) -> pl.DataFrame:
    """The frame with null for each text that is one of these words, in any letter case."""
    if not blanks:
        return frame
    cells = pl.col(pl.String)
    words = [word.strip().lower() for word in blanks]
    is_blank = cells.str.strip_chars().str.to_lowercase().is_in(words)
    return frame.with_columns(pl.when(~is_blank).then(cells).name.keep())


def text_bytes(frame: pl.DataFrame) -> int:
    """The size of the texts once each cell has its own copy. A file may store one for them all."""
    texts = frame.select(cs.string() | cs.categorical() | cs.enum()).cast(pl.String)
    return sum(int(column.str.len_bytes().cast(pl.Int64).sum()) for column in texts)


def _text(value: object) -> str | None:
    if isinstance(value, list | dict):
        return _NOT_A_VALUE
    if isinstance(value, bool):
        return str(value).lower()
    return None if value is None else str(value)


def _placeholder(column: pl.Series) -> pl.Series:
    """No model reads such a cell, but it must not pass for a blank."""
    text = pl.when(column.is_not_null()).then(pl.lit(_NOT_A_VALUE))
    return pl.select(text.alias(column.name)).to_series()
