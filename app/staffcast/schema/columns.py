"""The encoder applied to columns of text.

Cells in the usual spellings are converted all at once. Each other distinct value is read once, by
its field, whose rules alone say what a value means.
"""

from collections.abc import Callable, Sequence
from datetime import date

import numpy as np
import polars as pl

from staffcast.errors import InputError, Problem
from staffcast.schema.encoder import Encoded, Matrix
from staffcast.schema.evidence import needs_evidence, survey
from staffcast.schema.fields import BLANK, Context, Field, keys_of
from staffcast.schema.usual import read_grouped, read_usual
from staffcast.values.words import UnreadableError, header_key

# A column's context by its header, for a frame that is one piece of a longer table.
Contexts = Callable[[str], Context]


def find_header(headers: Sequence[str], *names: str) -> str | None:
    """The header that one of the names refers to, whatever its case and punctuation."""
    for name in names:
        if name in headers:
            return name
        key = header_key(name)
        matches = [header for header in headers if header_key(header) == key]
        if len(matches) > 1:
            raise InputError(f"The columns {' and '.join(matches)} both match {name}. Keep one.")
        if matches:
            return matches[0]
    return None


def match_headers(fields: Sequence[Field], headers: Sequence[str]) -> list[str]:
    """Each field's column in a table."""
    found = {field.header: find_header(headers, field.header, *keys_of(field)) for field in fields}
    missing = [wanted for wanted, header in found.items() if header is None]
    for wanted in missing:
        if find_header(headers, f"{wanted} (2)"):
            raise InputError(f"The table has more than one column named {wanted}. Keep one.")
    if missing:
        raise InputError(f"The model needs columns that the table lacks: {', '.join(missing)}.")
    return [header for header in found.values() if header is not None]


def encode_frame(
    fields: Sequence[Field], frame: pl.DataFrame, today: date, contexts: Contexts | None = None
) -> Encoded:
    matrix = np.empty((len(fields), frame.height), np.float32)
    problems: dict[int, list[Problem]] = {}
    for index, header in enumerate(match_headers(fields, frame.columns)):
        matrix[index], messages = encode_column(fields[index], frame[header], today, contexts)
        for row, message in messages.items():
            problems.setdefault(row, []).append(Problem(fields[index].name, message))
    return Encoded(np.ascontiguousarray(matrix.T), problems)


def encode_column(
    field: Field, column: pl.Series, today: date, contexts: Contexts | None = None
) -> tuple[Matrix, dict[int, str]]:
    """The column's numbers, and a message for each row that could not be read."""
    numbers = read_usual(field, column, today)
    rows = np.flatnonzero(np.isnan(numbers))
    if not rows.size:
        return numbers, {}
    rest = column.gather(rows).cast(pl.String).fill_null("")
    if column.dtype != pl.String:
        context = Context(today, decimal=".")
    elif needs_evidence(field, rest).any():
        context = contexts(column.name) if contexts else column_context(field, column, today)
    else:
        context = Context(today)
    numbers[rows] = grouped = read_grouped(field, rest, context)
    left = np.flatnonzero(np.isnan(grouped))
    numbers[rows[left]], messages = _read_distinct(field, rest.gather(left), context)
    return numbers, {int(rows[left[at]]): message for at, message in messages.items()}


def column_context(field: Field, column: pl.Series, today: date) -> Context:
    return survey({column.name: field}, [column.to_frame()], today)[column.name]


def _read_distinct(
    field: Field, cells: pl.Series, context: Context
) -> tuple[Matrix, dict[int, str]]:
    distinct = cells.unique()
    readings = np.full(len(distinct), BLANK, np.float32)
    messages = {}
    for code, text in enumerate(distinct):
        try:
            readings[code] = field.read(text, context)
        except UnreadableError as error:
            messages[code] = str(error)
    codes = cells.cast(pl.Enum(distinct)).to_physical().to_numpy()
    failed = np.flatnonzero(np.isin(codes, list(messages)))
    return readings[codes], {int(at): messages[int(codes[at])] for at in failed}
