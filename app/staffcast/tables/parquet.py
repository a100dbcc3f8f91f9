"""Parquet files."""

import math
from collections.abc import Iterator
from typing import BinaryIO

import polars as pl
import polars.selectors as cs

from staffcast.tables.cells import as_text
from staffcast.tables.layout import column_names
from staffcast.tables.limits import Limits
from staffcast.tables.parquet_size import unpacked_size
from staffcast.tables.table import Table, numbered

_PIECE_ROWS = 100_000


def read_parquet(file: BinaryIO, limits: Limits, *, typed: bool) -> Iterator[Table]:
    if limits.unpacked_bytes < math.inf:
        limits.check_unpacked(unpacked_size(file.read()))
        file.seek(0)
    scan = pl.scan_parquet(file)
    names = column_names(scan.collect_schema().names())
    rows = scan.select(pl.len()).collect().item()
    limits.check_shape(rows, len(names))
    unpacked = 0
    for start in range(0, rows or 1, _PIECE_ROWS):
        frame = scan.slice(start, _PIECE_ROWS).collect()
        # One long text, stored once, can stand in every row.
        texts = frame.select(cs.string() | cs.categorical() | cs.enum()).cast(pl.String)
        unpacked += sum(int(column.str.len_bytes().cast(pl.Int64).sum()) for column in texts)
        limits.check_unpacked(unpacked)
        columns = [column if typed and _is_plain(column) else as_text(column) for column in frame]
        yield numbered(pl.DataFrame(dict(zip(names, columns, strict=True))), start + 1)


def _is_plain(column: pl.Series) -> bool:
    return column.dtype.is_numeric() or column.dtype in (pl.Date, pl.Datetime, pl.Boolean)
