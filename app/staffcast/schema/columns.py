"""The encoder applied to columns of text.

Cells in the usual spellings are converted all at once. Each other distinct value is read once, by
its field, whose rules alone say what a value means.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl

from staffcast.schema.encoder import Matrix
from staffcast.schema.evidence import doubtful_cells, survey
from staffcast.schema.fields import BLANK, Context, Field, Number
from staffcast.schema.usual import read_grouped, read_usual
from staffcast.values.words import UnreadableError

# A column's context by its header, for a frame that is one piece of a longer table.
Contexts = Callable[[str], Context]


def encode_column(
    field: Field, column: pl.Series, today: date, contexts: Contexts | None = None
) -> tuple[Matrix, dict[int, str]]:
    """The column's numbers, and a message for each row that could not be read."""
    if isinstance(field, Number) and field.inflation:
        amounts, messages = encode_column(replace(field, inflation=None), column, today, contexts)
        level = field.inflation.level(today)
        return (amounts.astype(np.float64) / level).astype(np.float32), messages
    numbers = read_usual(field, column, today)
    rows = np.flatnonzero(np.isnan(numbers))
    if not rows.size:
        return numbers, {}
    rest = column.gather(rows).cast(pl.String).fill_null("")
    if column.dtype != pl.String:
        context = Context(today, decimal=".")
    elif (pattern := doubtful_cells(field)) and rest.str.contains(pattern).any():
        if contexts:
            context = contexts(column.name)
        else:
            context = survey({column.name: pattern}, [column.to_frame()], today)[column.name]
    else:
        context = Context(today)
    numbers[rows] = grouped = read_grouped(field, rest, context)
    left = np.flatnonzero(np.isnan(grouped))
    numbers[rows[left]], messages = _read_distinct(field, rest.gather(left), context)
    return numbers, {int(rows[left[at]]): message for at, message in messages.items()}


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
