"""Sorting rows into named groups: by spelling, by bands of a number, or by age."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from staffcast.analysis.bias.grouping import UNKNOWN, Grouping
from staffcast.intake.vocabulary import blanks_among, is_not_stated, protected_kind_of
from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Category, Field, Flag
from staffcast.values.dates import date_orders, read_date
from staffcast.values.numbers import decimal_mark, spell_number
from staffcast.values.words import UnreadableError, fold

BLANK = "Blank"

_AGE_EDGES = (30, 40, 50, 60)  # 40 is where US law begins to protect age
_YOUNGEST, _OLDEST = 14, 100
_MOST_CODES = 12  # with more distinct numbers than this, a column is a quantity
_MOSTLY = 0.9


def group_column(column: pl.Series, today: date) -> Grouping:
    """Groups from a column of text. Ages, birth dates and other quantities are banded."""
    texts = column.alias("text").cast(pl.String).fill_null("")
    distinct = texts.value_counts().sort("count", "text", descending=True)["text"]
    rows = texts.cast(pl.Enum(distinct)).to_physical().to_numpy()
    blanks = blanks_among(column.name, distinct.to_list())
    stated = [None if t in blanks or is_not_stated(t) else t for t in distinct]
    kind, numbers = protected_kind_of(column.name), _numbers(stated)
    typical = np.nan if numbers is None else np.nanmedian(numbers[rows])
    if numbers is not None and kind == "age" and _YOUNGEST <= typical <= _OLDEST:
        return _bands(column.name, numbers[rows], _AGE_EDGES)
    born = kind == "birth date"
    if numbers is not None and born and _YOUNGEST <= today.year - typical <= _OLDEST:
        return _bands("Age", today.year - numbers[rows], _AGE_EDGES)
    if (born or numbers is None) and (ages := _ages(stated, today)) is not None:
        return _bands("Age" if born else f"{column.name} (years ago)", ages[rows], _AGE_EDGES)
    if numbers is not None and len(stated) > _MOST_CODES:
        return _quantile_bands(column.name, numbers[rows], 4)
    return _by_spelling(column.name, stated, rows)


def group_input(field: Field, column: Matrix, bands: int) -> Grouping:
    """Groups from an encoded input. Here a blank is a group, since the model sees it as one."""
    if isinstance(field, Category):
        known = Grouping.of(field.header, (*field.categories, "Other"), _codes(column))
    elif isinstance(field, Flag):
        known = Grouping.of(field.header, ("No", "Yes"), _codes(column))
    elif len(values := np.unique(column[~np.isnan(column)])) <= _MOST_CODES:
        codes = np.where(np.isnan(column), UNKNOWN, np.searchsorted(values, column))
        known = Grouping.of(field.header, [_plain(value) for value in values], codes)
    else:
        known = _quantile_bands(field.header, column, bands)
    codes = np.where(known.codes == UNKNOWN, len(known), known.codes)
    return Grouping.of(field.header, (*known.labels, BLANK), codes)


def _by_spelling(name: str, stated: Sequence[str | None], rows: NDArray[Any]) -> Grouping:
    """`stated` has the commonest spelling first, and that one names its group."""
    spellings = dict(sorted({fold(t): t.strip() for t in reversed(stated) if t}.items()))
    positions = {key: code for code, key in enumerate(spellings)}
    codes = np.array([positions[fold(text)] if text else UNKNOWN for text in stated], np.intp)
    return Grouping.of(name, list(spellings.values()), codes[rows])


def _quantile_bands(name: str, numbers: NDArray[Any], bands: int) -> Grouping:
    known = numbers[~np.isnan(numbers)].astype(np.float64)
    inner = np.quantile(known, np.arange(1, bands) / bands, method="nearest")
    # Round edges read well, and are nobody's exact value.
    spread = np.ptp(inner) or np.ptp(known)
    edges = np.unique(inner.round(1 - int(np.floor(np.log10(spread or 1)))))
    edges = edges[edges > known.min()]
    if not edges.size:  # nearly everyone has the lowest value
        edges = np.array([float(f"{np.median(known[known > known.min()]):.2g}")])
    return _bands(name, numbers, edges.tolist())


def _bands(name: str, numbers: NDArray[Any], edges: Sequence[float]) -> Grouping:
    whole = not (np.nan_to_num(numbers) % 1).any() and not any(edge % 1 for edge in edges)
    labels = [
        f"Under {_plain(edges[0])}",
        *(_between(low, high, whole) for low, high in pairwise(edges)),
        f"{_plain(edges[-1])} or more",
    ]
    codes = np.digitize(numbers, np.array(edges, numbers.dtype))
    return Grouping.of(name, labels, np.where(np.isnan(numbers), UNKNOWN, codes))


def _between(low: float, high: float, whole: bool) -> str:
    if not whole:
        return f"{_plain(low)} to under {_plain(high)}"
    return _plain(low) if high - low == 1 else f"{_plain(low)} to {_plain(high - 1)}"


def _plain(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 10_000 else f"{number:g}"


def _codes(column: Matrix) -> NDArray[np.float32]:
    return np.nan_to_num(column, nan=UNKNOWN)


def _numbers(stated: Sequence[str | None]) -> NDArray[np.float64] | None:
    mark = decimal_mark(filter(None, stated)) or "."
    numbers = np.full(len(stated), np.nan)
    for index, text in enumerate(stated):
        with suppress(UnreadableError):
            numbers[index] = spell_number(text or "").under(mark)
    return _if_mostly_read(numbers, stated)


def _ages(stated: Sequence[str | None], today: date) -> NDArray[np.float64] | None:
    order = min(date_orders(filter(None, stated)), default="day-first")
    ages = np.full(len(stated), np.nan)
    for index, text in enumerate(stated):
        with suppress(UnreadableError):
            if born := read_date(text, order):
                years = today.year - born.year
                before_birthday = (today.month, today.day) < (born.month, born.day)
                ages[index] = years - 1 if before_birthday else years
    return _if_mostly_read(ages, stated)


def _if_mostly_read(
    numbers: NDArray[np.float64], stated: Sequence[str | None]
) -> NDArray[np.float64] | None:
    read = np.isfinite(numbers).sum()
    return numbers if read and read >= _MOSTLY * sum(map(bool, stated)) else None
