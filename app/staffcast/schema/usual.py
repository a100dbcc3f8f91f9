"""Shortcuts for whole columns. Each gives what `Field.read` would, or NaN to leave a cell to it."""

from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

from staffcast.schema.encoder import Matrix
from staffcast.schema.evidence import EITHER_MARK
from staffcast.schema.fields import (
    LARGEST,
    LONGEST_TENURE,
    Category,
    Context,
    Field,
    Flag,
    Number,
    Rating,
)
from staffcast.values.dates import DAYS_PER_YEAR
from staffcast.values.numbers import CURRENCY, DecimalMark
from staffcast.values.words import FLAGS

_FLAG_WORDS = ("0", "1", "No", "Yes", "no", "yes", "N", "Y", "false", "true")
_ISO_DATE = r"^(19[1-9][0-9]|20[0-8][0-9])-[0-9]{2}-[0-9]{2}$"


def read_usual(field: Field, column: pl.Series, today: date) -> Matrix:
    """Plain numbers, categories as they were trained, and ISO dates."""
    if isinstance(field, Category):
        return _positions(column, field.categories)
    if column.dtype != pl.String and not column.dtype.is_numeric():
        column = column.cast(pl.String)
    if isinstance(field, Flag) and column.dtype == pl.String:
        meanings = np.array([*(FLAGS[word.lower()] for word in _FLAG_WORDS), np.nan], np.float32)
        positions = np.nan_to_num(_positions(column, _FLAG_WORDS), nan=len(_FLAG_WORDS))
        return meanings[positions.astype(np.intp)]
    numbers = column.cast(pl.Float64, strict=False).to_numpy()
    if isinstance(field, Flag):
        return _only(numbers, (numbers == 0) | (numbers == 1))
    if isinstance(field, Rating):
        return _ratings(field, numbers)
    if isinstance(field, Number):
        return _only(numbers, _is_accepted(field, numbers) & ~_is_doubtful(column, numbers))
    years = _only(numbers, (numbers >= 0) & (numbers < LONGEST_TENURE))
    return np.fmax(years, _years_since(column, today)) if column.dtype == pl.String else years


def read_grouped(field: Field, cells: pl.Series, context: Context) -> Matrix:
    """Amounts such as `$92,368` or `1.234,50 €`, of which few are alike."""
    if not isinstance(field, Number) or not cells.str.contains("[0-9]").any():
        return np.full(len(cells), np.nan, np.float32)
    with_point, with_comma = _under(".", cells), _under(",", cells)
    numbers = np.where(np.isnan(with_point), with_comma, with_point)
    either = cells.str.contains(EITHER_MARK).to_numpy()
    if context.decimal:
        numbers = np.where(either & (context.decimal == ","), with_comma, numbers)
    else:
        # Of the two readings of such a cell, a whole-numbered field can only mean the whole one.
        small, large = np.minimum(with_point, with_comma), np.maximum(with_point, with_comma)
        settled = field.whole & (small > 0) & (small != np.floor(small))
        numbers = np.where(either, np.where(settled, large, np.nan), numbers)
    return _only(numbers, _is_accepted(field, numbers))


def _under(mark: DecimalMark, cells: pl.Series) -> NDArray[np.float64]:
    group = "," if mark == "." else "."
    digits = rf"(?:[0-9]{{1,15}}|[1-9][0-9]{{0,2}}(?:\{group}[0-9]{{3}}){{1,5}})"
    amount = rf"^(?:{CURRENCY} ?)?-?{digits}(?:\{mark}[0-9]{{1,20}})?(?: ?{CURRENCY})?$"
    amounts = pl.when(pl.first().str.contains(amount)).then(pl.first())
    plain = amounts.str.replace_all(rf"[^-0-9{mark}]", "").str.replace(",", ".", literal=True)
    return cells.to_frame().select(plain.cast(pl.Float64)).to_series().to_numpy()


def _positions(column: pl.Series, words: tuple[str, ...]) -> Matrix:
    codes = column.cast(pl.String).cast(pl.Enum(words), strict=False).to_physical()
    return codes.cast(pl.Float32).to_numpy(writable=True)


def _ratings(field: Rating, numbers: NDArray[np.float64]) -> Matrix:
    low, high = field.ends
    inside = (numbers >= low) & (numbers <= high)
    return _only(1 + 4 * (numbers.clip(low, high) - low) / (high - low), inside)


def _is_accepted(field: Number, numbers: NDArray[np.float64]) -> NDArray[np.bool_]:
    return np.abs(numbers) < (1 if field.percent else LARGEST)


def _is_doubtful(column: pl.Series, numbers: NDArray[np.float64]) -> NDArray[np.bool_]:
    """The cells whose point might mark thousands."""
    doubtful = np.zeros(len(column), np.bool_)
    if column.dtype == pl.String:
        size, length = np.abs(numbers), column.str.len_bytes().to_numpy()
        rows = np.flatnonzero((length >= len("1.234")) & (size >= 1) & (size < 1000))
        if rows.size:
            doubtful[rows] = column.gather(rows).str.contains(EITHER_MARK).to_numpy()
    return doubtful


def _years_since(column: pl.Series, today: date) -> Matrix:
    iso = pl.when(pl.first().str.contains(_ISO_DATE)).then(pl.first())
    days = (today - iso.str.to_date("%Y-%m-%d", strict=False)).dt.total_days()
    return np.asarray(
        column.to_frame().select(days).to_series().to_numpy() / DAYS_PER_YEAR, np.float32
    )


def _only(numbers: NDArray[np.float64], keep: NDArray[np.bool_]) -> Matrix:
    return np.where(keep, numbers, np.nan).astype(np.float32)
