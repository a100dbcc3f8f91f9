"""A pandas or Polars data frame, as the table that a file of it would give."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from staffcast.errors import InputError
from staffcast.tables.cells import as_text, blanked, unpadded, values_as_text
from staffcast.tables.layout import column_names, find_asides
from staffcast.tables.table import Table, column_name, numbered


def is_polars(frame: Any) -> bool:
    return isinstance(frame, pl.DataFrame | pl.LazyFrame)


def frame_as_table(frame: Any, blanks: Sequence[str] = ()) -> Table:
    """Rows count from 1. Numbers stay numbers, unless one of them could be a word for a blank."""
    if is_polars(frame):
        unpadded_frame = frame.lazy().with_columns(unpadded(pl.col(pl.String))).collect()
        columns = [column.alias(column_name(column.name)) for column in unpadded_frame]
    else:
        names = column_names([str(name) for name in frame.columns])
        pairs = zip(names, frame.items(), strict=True)
        columns = [_from_pandas(column).alias(name) for name, (_, column) in pairs]
    cells = pl.DataFrame(
        [
            c if c.dtype == pl.String or (c.dtype.is_numeric() and not blanks) else as_text(c)
            for c in columns
        ]
    )
    asides = {position + 1: why for position, why in find_asides(cells).items()}
    return replace(numbered(blanked(cells, blanks), 1), asides=asides)


def records_as_table(records: Sequence[Any], blanks: Sequence[str] = ()) -> Table:
    """History is joined to a table, so records that come with history become one."""
    if not all(isinstance(record, Mapping) for record in records):
        raise InputError("With history, every record must be a mapping from headers to values.")
    keys = dict.fromkeys(key for record in records for key in record)
    columns = {str(key): values_as_text([record.get(key) for record in records]) for key in keys}
    return frame_as_table(pl.DataFrame(columns), blanks)


def _from_pandas(column: Any) -> pl.Series:
    """By way of NumPy, since Polars' own conversion needs pyarrow."""
    kind = column.dtype.kind if isinstance(column.dtype, np.dtype) else "O"
    if kind in "iufb":
        return pl.Series(column.to_numpy(), nan_to_null=True)
    if kind == "M":
        return pl.Series(column.to_numpy().astype("datetime64[D]"))
    return values_as_text(column.to_numpy(object, na_value=None).tolist())
