"""JSON Lines, and a JSON array of records."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TextIO

import polars as pl
from pydantic_core import from_json

from staffcast.errors import InputError, TooLargeError
from staffcast.tables.cells import values_as_text
from staffcast.tables.layout import column_names
from staffcast.tables.limits import MEGABYTE, Limits
from staffcast.tables.table import Table

_PIECE_ROWS = 10_000
_CONTAINERS_PER_ROW = 5


def read_json(text: TextIO, limits: Limits) -> Iterator[Table]:
    _check_size(text, limits)
    # Any record may bring a new key, so a first pass finds the columns.
    keys: dict[str, object] = {}
    for count, (_, record) in enumerate(_records(text), 1):
        keys.update(record if isinstance(record, dict) else {})
        if count % _PIECE_ROWS == 0 or len(keys) > limits.columns:
            limits.check_shape(count, len(keys))
    if not keys:
        raise InputError("The file holds no records. Write one JSON object on each line.")
    limits.check_shape(count, len(keys))
    records = _records(text)
    while some := dict(islice(records, _PIECE_ROWS)):
        yield _table(some, list(keys))


def _check_size(text: TextIO, limits: Limits) -> None:
    """Count punctuation first, since parsing makes a large object of every small value."""
    values = containers = lines = 0
    while limits.cells < math.inf and (block := text.read(MEGABYTE)):
        values += block.count(",")
        containers += block.count("[") + block.count("{")
        lines += block.count("\n")
        limits.check_span(lines, 0)
        if values > limits.cells or containers > _CONTAINERS_PER_ROW * limits.rows:
            raise TooLargeError("The file holds too many JSON values. Split it.")


def _records(text: TextIO) -> Iterable[tuple[int, object]]:
    """Each record with its line's number, or its place in the array."""
    text.seek(0)
    is_array = text.read(1000).lstrip().startswith("[")
    text.seek(0)
    if not is_array:
        return ((at, _parse(line)) for at, line in enumerate(text, 1) if not line.isspace())
    records = _parse(text.read())
    return enumerate(records if isinstance(records, list) else [], 1)


def _parse(text: str) -> object:
    try:
        return from_json(text)  # takes the NaN that Python writes, and stops at 200 levels
    except ValueError:
        return None


def _table(records: dict[int, object], keys: list[str]) -> Table:
    faults = {
        at: "is not a valid JSON object, or is nested too deeply"
        for at, r in records.items()
        if not isinstance(r, dict)
    }
    objects = [record if isinstance(record, dict) else {} for record in records.values()]
    columns = {
        name: values_as_text([record.get(key) for record in objects])
        for name, key in zip(column_names(keys), keys, strict=True)
    }
    return Table(pl.DataFrame(columns), pl.Series("row", list(records)), faults)
