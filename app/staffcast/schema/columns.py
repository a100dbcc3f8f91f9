"""The encoder applied to whole columns. Each distinct value is read once, by its field."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import polars as pl

from staffcast.errors import InputError, Problem
from staffcast.schema.dates import date_orders
from staffcast.schema.encoder import Encoded, Matrix
from staffcast.schema.fields import BLANK, LARGEST, Context, Field, Number, Tenure, keys_of
from staffcast.schema.numbers import decimal_mark
from staffcast.schema.words import UnreadableError, header_key

_EITHER_MARK = r"^[-+]?[1-9]\d{0,2}\.\d{3}$"
_EVIDENCE_ROWS = 2000


def find_header(headers: Sequence[str], *names: str) -> str | None:
    """The header that one of the names refers to, whatever its case and punctuation."""
    for name in names:
        if name in headers:
            return name
        matches = [header for header in headers if header_key(header) == header_key(name)]
        if len(matches) > 1:
            raise InputError(f"The columns {' and '.join(matches)} both match {name}. Keep one.")
        if matches:
            return matches[0]
    return None


def match_headers(fields: Sequence[Field], headers: Sequence[str]) -> list[str]:
    """Each field's column in a table."""
    found = {field.header: find_header(headers, *keys_of(field)) for field in fields}
    if missing := [wanted for wanted, header in found.items() if header is None]:
        raise InputError(f"The model needs columns that the table lacks: {', '.join(missing)}.")
    return [header for header in found.values() if header is not None]


def encode_frame(fields: Sequence[Field], frame: pl.DataFrame, today: date) -> Encoded:
    matrix = np.empty((frame.height, len(fields)), np.float32)
    problems: dict[int, list[Problem]] = {}
    for index, header in enumerate(match_headers(fields, frame.columns)):
        matrix[:, index], messages = encode_column(fields[index], frame[header], today)
        for row, message in messages.items():
            problems.setdefault(row, []).append(Problem(fields[index].name, message))
    return Encoded(matrix, problems)


def encode_column(field: Field, column: pl.Series, today: date) -> tuple[Matrix, dict[int, str]]:
    """The column's numbers, and a message for each row that could not be read."""
    numbers = _plain_numbers(field, column)
    rows = np.flatnonzero(np.isnan(numbers))
    rest = column.gather(rows).cast(pl.String).fill_null("")
    distinct = rest.unique(maintain_order=True)
    context = _context(field, column, distinct, today)
    readings = np.full(len(distinct), BLANK, np.float32)
    messages = {}
    for index, text in enumerate(distinct):
        try:
            readings[index] = field.read(text, context)
        except UnreadableError as error:
            messages[index] = str(error)
    codes = rest.cast(pl.Enum(distinct)).to_physical().to_numpy()
    numbers[rows] = readings[codes]
    failed = np.flatnonzero(np.isin(codes, list(messages)))
    return numbers, {int(rows[at]): messages[int(codes[at])] for at in failed}


def _plain_numbers(field: Field, column: pl.Series) -> Matrix:
    """The cells that need no reading rules, with NaN for the rest."""
    if not isinstance(field, Number | Tenure) or not column.dtype.is_numeric():
        if not isinstance(field, Number) or column.dtype != pl.String:
            return np.full(len(column), np.nan, np.float32)
        column = column.set(column.str.contains(_EITHER_MARK).fill_null(False), None)
    numbers = column.cast(pl.Float64, strict=False).to_numpy()
    checked = isinstance(field, Tenure) or field.percent
    low, high = (0, field.high) if checked else (-LARGEST, LARGEST)
    return np.where((low < numbers) & (numbers < high), numbers, np.nan).astype(np.float32)


def _context(field: Field, column: pl.Series, distinct: pl.Series, today: date) -> Context:
    if column.dtype != pl.String:
        return Context(today, decimal=".")
    if not isinstance(field, Number | Tenure) or not distinct.str.contains(r"\d").any():
        return Context(today)
    marked = column.filter(column.str.contains(r"[.,]")).unique(maintain_order=True)
    orders = date_orders(distinct) if isinstance(field, Tenure) else set()
    order = orders.pop() if len(orders) == 1 else None
    return Context(today, decimal_mark(marked.head(_EVIDENCE_ROWS)), order)
