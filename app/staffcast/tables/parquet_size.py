"""What a Parquet file unpacks to, from its footer, which Polars does not expose.

The footer is a struct in Thrift's compact protocol. Fields are known by number:
file[4] are the row groups, group[1] its columns, and column[3] holds that column's sizes.
"""

from io import BytesIO
from typing import Any

from staffcast.errors import InputError, TooLargeError
from staffcast.tables.limits import MEGABYTE
from staffcast.tables.table import DAMAGED

_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)
_VALUES, _UNCOMPRESSED_BYTES = 5, 6
_LARGEST_FOOTER = 2 * MEGABYTE


def unpacked_size(content: bytes) -> int:
    length = int.from_bytes(content[-8:-4], "little")
    if not content.endswith(b"PAR1"):
        raise InputError(DAMAGED)
    if length > _LARGEST_FOOTER:
        raise TooLargeError("The Parquet file has too many row groups. Write it with larger ones.")
    try:
        file = _struct(BytesIO(content[-8 - length : -8]))
        columns = [column[3] for group in file.get(4, ()) for column in group[1]]
        # Repeats pack into almost nothing, and take eight bytes or more each once read.
        return sum(max(column[_UNCOMPRESSED_BYTES], 8 * column[_VALUES]) for column in columns)
    except (LookupError, TypeError, ValueError, OverflowError, RecursionError):
        raise InputError(DAMAGED) from None


def _struct(footer: BytesIO) -> dict[int, Any]:
    fields, number = {}, 0
    while head := footer.read(1)[0]:
        step, kind = divmod(head, 16)
        number = number + step if step else _value(footer, _I16)
        fields[number] = None if kind in (_TRUE, _FALSE) else _value(footer, kind)
    return fields


def _value(footer: BytesIO, kind: int) -> Any:
    if kind in (_I16, _I32, _I64):
        return _varint(footer) // 2  # zigzag, for numbers that are not negative
    if kind in (_TRUE, _FALSE, _BYTE, _DOUBLE):
        return footer.read(8 if kind == _DOUBLE else 1)[0]
    if kind == _BINARY:
        return footer.read(_varint(footer))
    if kind in (_LIST, _SET):
        count, item = divmod(footer.read(1)[0], 16)
        return [_value(footer, item) for _ in range(count if count < 15 else _varint(footer))]
    if kind == _STRUCT:
        return _struct(footer)
    raise ValueError(kind)


def _varint(footer: BytesIO) -> int:
    number = 0
    for shift in range(0, 70, 7):
        more, bits = divmod(footer.read(1)[0], 128)
        number |= bits << shift
        if not more:
            return number
    raise ValueError(number)
