"""JSON Lines, and a JSON array of records."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TextIO

import orjson
import polars as pl

from staffcast.errors import InputError
from staffcast.tables.cells import values_as_text
from staffcast.tables.layout import column_names
from staffcast.tables.limits import Limits
from staffcast.tables.table import Table

_PIECE_ROWS = 10_000


def read_json(text: TextIO, limits: Limits) -> Iterator[Table]:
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
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return None


def _table(records: dict[int, object], keys: list[str]) -> Table:
    faults = {at: "is not a JSON object" for at, r in records.items() if not isinstance(r, dict)}
    objects = [record if isinstance(record, dict) else {} for record in records.values()]
    columns = {
        name: values_as_text([record.get(key) for record in objects])
        for name, key in zip(column_names(keys), keys, strict=True)
    }
    return Table(pl.DataFrame(columns), pl.Series("row", list(records)), faults)
