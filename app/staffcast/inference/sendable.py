"""A roster's people as records, which get the same answer from /predict as from their table."""

import math
import re
from pathlib import Path

import orjson
import polars as pl

from staffcast.bundle.manifest import Manifest
from staffcast.drafts import drafted
from staffcast.errors import InputError
from staffcast.intake.roster import Roster
from staffcast.schema.fields import Field, Number, Rating, Tenure
from staffcast.schema.records import EMPLOYEE_ID
from staffcast.tables.cells import values_as_text
from staffcast.tables.writer import write_table
from staffcast.values.words import Value

Records = list[dict[str, Value]]

_ENDINGS = (".json", ".jsonl", ".csv", ".xlsx", ".parquet")
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?")


def sendable_records(manifest: Manifest, roster: Roster) -> Records:
    records = []
    for person in roster.records(roster.people):
        record: dict[str, Value] = {EMPLOYEE_ID: person.employee_id}
        for field, encoded in zip(manifest.inputs, person.row, strict=True):
            if isinstance(field, Tenure):  # a hire date would be counted to the day of sending
                record[field.name] = None if math.isnan(encoded) else float(str(encoded))
            else:
                record[field.name] = _typed(field, person.inputs[field.name])
        records.append(record)
    return records


def write_records(records: Records, path: Path) -> None:
    """A .json file is the body of a batch. A .jsonl file has a request's body on each line."""
    ending = path.suffix.lower()
    if ending not in _ENDINGS:
        raise InputError(f"The name of {path} must end in one of {', '.join(_ENDINGS)}.")
    if ending in (".json", ".jsonl"):
        lines = [{"records": records}] if ending == ".json" else records
        with drafted(path) as draft:
            draft.write_bytes(b"".join(orjson.dumps(line) + b"\n" for line in lines))
        return
    names = records[0] if records else [EMPLOYEE_ID]
    columns = {name: values_as_text([record[name] for record in records]) for name in names}
    write_table([pl.DataFrame(columns)], path)


def _typed(field: Field, cell: Value) -> Value:
    if isinstance(field, Number | Rating) and (plain := _PLAIN_NUMBER.fullmatch(str(cell))):
        return float(plain[0]) if plain[1] else int(plain[0])
    return cell
