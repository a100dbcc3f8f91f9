"""Parquet files."""

import math
from collections.abc import Iterator, Sequence
from typing import BinaryIO

import polars as pl
from thrift.protocol.TCompactProtocol import TCompactProtocol
from thrift.Thrift import TException, TType
from thrift.transport.TTransport import TMemoryBuffer

from staffcast.errors import InputError, TooLargeError
from staffcast.tables.cells import as_text, text_bytes
from staffcast.tables.layout import column_names
from staffcast.tables.limits import MEGABYTE, Limits
from staffcast.tables.table import DAMAGED, Table, numbered

PARQUET = b"PAR1"

_PIECE_ROWS = 100_000
_LARGEST_FOOTER = 2 * MEGABYTE
# Field numbers in parquet.thrift: row groups, their columns, a column's metadata, and its sizes.
_VALUE_COUNTS, _UNCOMPRESSED_BYTES = (4, 1, 3, 5), (4, 1, 3, 6)


def read_parquet(file: BinaryIO, limits: Limits, *, typed: bool) -> Iterator[Table]:
    is_bounded = limits.unpacked_bytes < math.inf
    if is_bounded:
        limits.check_unpacked(_unpacked_size(file.read()))
        file.seek(0)
    scan = pl.scan_parquet(file)
    names = column_names(scan.collect_schema().names())
    rows = scan.select(pl.len()).collect().item()
    limits.check_shape(rows, len(names))
    unpacked = 0
    for start in range(0, rows or 1, _PIECE_ROWS):
        frame = scan.slice(start, _PIECE_ROWS).collect()
        if is_bounded:
            unpacked += text_bytes(frame)
            limits.check_unpacked(unpacked)
        columns = [column if typed and _is_plain(column) else as_text(column) for column in frame]
        yield numbered(pl.DataFrame(dict(zip(names, columns, strict=True))), start + 1)


def _is_plain(column: pl.Series) -> bool:
    return column.dtype.is_numeric() or column.dtype in (pl.Date, pl.Datetime, pl.Boolean)


def _unpacked_size(content: bytes) -> int:
    """From the file's footer, which Polars does not expose."""
    length = int.from_bytes(content[-8:-4], "little")
    if not content.endswith(PARQUET):
        raise InputError(DAMAGED)
    if length > _LARGEST_FOOTER:
        raise TooLargeError("The Parquet file has too many row groups. Write it with larger ones.")

    def numbers_at(path: Sequence[int]) -> Iterator[int]:
        footer = _Footer(TMemoryBuffer(content[-8 - length : -8]))
        return map(abs, _numbers(footer, TType.STRUCT, path))

    try:
        # Repeats pack into almost nothing, and take eight bytes or more each once read.
        return max(sum(numbers_at(_UNCOMPRESSED_BYTES)), 8 * sum(numbers_at(_VALUE_COUNTS)))
    except (TException, EOFError, AssertionError, LookupError, ValueError, RecursionError):
        raise InputError(DAMAGED) from None


class _Footer(TCompactProtocol):  # type: ignore[misc]
    # Thrift skips a field by reading it, and a column's statistics are bytes, not text.
    readString = TCompactProtocol.readBinary  # noqa: N815


def _numbers(footer: _Footer, kind: int, path: Sequence[int]) -> Iterator[int]:
    """The numbers that a path of field numbers leads to, through any lists on the way."""
    if not path:
        yield footer.readI64()
    elif kind == TType.LIST:
        item_kind, count = footer.readListBegin()
        for _ in range(count):
            yield from _numbers(footer, item_kind, path)
        footer.readListEnd()
    else:
        footer.readStructBegin()
        for _, field_kind, number in iter(footer.readFieldBegin, (None, TType.STOP, 0)):
            if number == path[0]:
                yield from _numbers(footer, field_kind, path[1:])
            else:
                footer.skip(field_kind)
            footer.readFieldEnd()
        footer.readStructEnd()
