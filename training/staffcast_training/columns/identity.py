"""Columns that say who someone is: ids, names and contact details."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from staffcast.intake.names import EMAIL, names_ids
from staffcast.intake.topics import words_of
from staffcast.intake.vocabulary import header_role, speaks_of
from staffcast_training.columns.column import Codes, Column

_ZERO_PADDED = r"^0\d+$"
_FEWEST_TO_TELL = 30


def find_id(columns: Iterable[Column]) -> str | None:
    """The header of the column most likely to hold employee ids."""

    def is_named(column: Column) -> bool:
        return names_ids(column.header) and not is_about_someone_else(column)

    def rank(column: Column) -> tuple[bool, bool, bool, int]:
        """Beside any other id of a person, a plain `id` is likely to be the row's."""
        role = header_role(column.header)
        return role == "id", is_named(column), role != "bare id", int(column.filled.sum())

    varied = (column for column in columns if len(column.values) > 2)
    ids = (column for column in varied if is_named(column) or _is_row_id(column))
    found = [column for column in ids if not speaks_of("contact", column.header)]
    return max(found, key=rank).header if found else None


def people_of(ids: Column | None, rows: int) -> Codes:
    """(rows,) a code for each person. A row without an id is a person of its own."""
    codes = np.full(rows, -1) if ids is None else ids.value_codes
    return np.where(codes < 0, codes.max(initial=0) + np.cumsum(codes < 0), codes)


def identifies(column: Column) -> str | None:
    """Why the column would single people out, if it would."""
    if column.holds_names:
        return "Names of people."
    if speaks_of("contact", column.header) or column.share(EMAIL.search) > 0.5:
        return "Contact details."
    if names_ids(column.header):
        return "Ids of people."
    if _is_row_id(column):
        return "An id: nearly every row has its own."
    return "Row numbers or ids." if _counts_rows(column) else None


def is_serial_number(column: Column, holders: int) -> bool:
    """Under a header such as STAR_NO, nearly as many values as there are people to hold them."""
    last_word = words_of(column.header.replace("#", " no "))[-1]
    numbered = speaks_of("serial", last_word) or speaks_of("code", column.header)
    return numbered and len(column.values) > max(holders / 2, _FEWEST_TO_TELL)


def holds_codes(column: Column) -> bool:
    """Whether the column's numbers are labels, such as DeptID or 007, and not amounts."""
    named = speaks_of("code", column.header) or speaks_of("name", column.header)
    return named or column.texts.str.contains(_ZERO_PADDED).any()


def is_about_someone_else(column: Column) -> bool:
    return speaks_of("manager", column.header) or speaks_of("someone", column.header)


def _is_row_id(column: Column) -> bool:
    if len(column.values) <= max(0.8 * column.filled.sum(), _FEWEST_TO_TELL):
        return False
    return speaks_of("code", column.header) or column.texts.str.contains(_ZERO_PADDED).any()


def _counts_rows(column: Column) -> bool:
    """Whole numbers that never repeat, packed too closely for that to be chance."""
    count = len(column.values)
    if count < _FEWEST_TO_TELL or count < column.filled.sum():
        return False
    numbers = column.values.cast(pl.Int64, strict=False)
    return not numbers.has_nulls() and bool(np.ptp(numbers.to_numpy()) < count**2 / 20)
