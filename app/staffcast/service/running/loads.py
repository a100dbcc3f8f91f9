"""How much memory a job may need, going by its request alone."""

from typing import NamedTuple

from staffcast.service import limits

# As measured by benchmarks/memory.py.
PARSED_JSON_BYTES = 10  # for each byte of a body
RECORD_VALUE_BYTES = 80
_BOOKKEEPING_BYTES = 50 * limits.MIB  # for the most rows, however short, and their answer
_CELLS_BYTES = 100 * limits.MIB  # for the most cells, however short
_UNPACKED_BYTES = 260 * limits.MIB  # for the largest table that a few kilobytes may unpack to
_PACKED = (b"PK", b"PAR1", b"\xd0\xcf")  # xlsx, Parquet and xls


class Load(NamedTuple):
    """What is known of a job before it is read."""

    may_be_small: bool
    most_bytes: int

    @classmethod
    def of_json(cls, body: bytes) -> "Load":
        most_bytes = PARSED_JSON_BYTES * len(body) + _BOOKKEEPING_BYTES
        return cls(len(body) <= limits.SMALL_JOB_BYTES, most_bytes)

    @classmethod
    def of_table(cls, file: bytes) -> "Load":
        as_text = _CELLS_BYTES + PARSED_JSON_BYTES * len(file)  # it may be JSON Lines
        most_bytes = _UNPACKED_BYTES if file.startswith(_PACKED) else as_text
        return cls(len(file) <= limits.SMALL_JOB_BYTES, most_bytes)

    @classmethod
    def of_tensors(cls, body: bytes) -> "Load":
        """One byte may be a whole value."""
        most_bytes = max(
            cls.of_json(body).most_bytes, min(RECORD_VALUE_BYTES * len(body), _UNPACKED_BYTES)
        )
        return cls(len(body) <= limits.SMALL_JOB_BYTES, most_bytes + _BOOKKEEPING_BYTES)


LARGE_LOAD = Load(may_be_small=False, most_bytes=_UNPACKED_BYTES)
