"""A pandas or Polars data frame, as the table that a file of it would give."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from staffcast.errors import InputError
from staffcast.tables.cells import as_text, blanked, unpadded, values_as_text
from staffcast.tables.layout import column_names, find_asides
from staffcast.tables.table import Table, numbered


def is_polars(frame: Any) -> bool:
    return isinstance(frame, pl.DataFrame | pl.LazyFrame)


def frame_as_table(frame: Any, blanks: Sequence[str] = ()) -> Table:
    """Rows count from 1. Numbers stay numbers, unless one of them could be a word for a blank."""
    if is_polars(frame):
        columns = frame.lazy().collect().get_columns()
    else:
        names = column_names([str(name) for name in frame.columns])
        columns = [_from_pandas(frame.iloc[:, at]).alias(name) for at, name in enumerate(names)]
    typed = [
        c if c.dtype == pl.String or (c.dtype.is_numeric() and not blanks) else as_text(c)
        for c in columns
    ]
    cells = pl.DataFrame(typed).with_columns(unpadded(pl.col(pl.String)))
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
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iufb":
        return pl.Series(column.to_numpy(), nan_to_null=True)
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "M":
        return pl.Series(column.to_numpy().astype("datetime64[D]"))
    return values_as_text(column.astype(object).to_numpy(na_value=None).tolist())
