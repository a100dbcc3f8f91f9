"""Many people's encoded inputs, from JSON records or from a table."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from staffcast.errors import InputError, RecordError
from staffcast.inference.predictor import Predictor
from staffcast.schema.encoder import Encoded, Matrix
from staffcast.schema.fields import keys_of
from staffcast.schema.records import id_keys
from staffcast.values.dates import DateOrder, proven_order, read_date
from staffcast.values.words import UnreadableError, Value, header_key

if TYPE_CHECKING:
    from staffcast.tables.table import Table


class SkippedProblem(BaseModel):
    field: str
    message: str
    rows: int


class Skipped(BaseModel):
    """The rows that count in no figure."""

    rows: int = Field(description="Those that could not be read.")
    problems: list[SkippedProblem]
    already_left: int = 0

    def warnings(self) -> list[str]:
        causes = "; ".join(f"{each.field}: {each.message}" for each in self.problems[:3])
        unreadable = f"Rows left out as unreadable: {self.rows:,} ({causes})."
        gone = f"Rows left out because their exit date has passed: {self.already_left:,}."
        return [unreadable] * bool(self.rows) + [gone] * bool(self.already_left)


class Readable(NamedTuple):
    rows: NDArray[np.intp]  # their places among all the rows
    matrix: Matrix
    skipped: Skipped


@dataclass(frozen=True)
class Records:
    records: Sequence[Any]
    today: date

    def encode(self, predictor: Predictor) -> Readable:
        matrix = np.zeros((len(self.records), len(predictor.manifest.inputs)), np.float32)
        problems = {}
        for row, record in enumerate(self.records):
            try:
                matrix[row] = predictor.reader.read(record, self.today).row
            except RecordError as error:
                problems[row] = list(error.problems)
        return _readable(Encoded(matrix, problems))

    def carries(self, predictor: Predictor) -> bool:
        keys = set(self.headers())
        return all(keys.intersection(keys_of(field)) for field in predictor.manifest.inputs)

    def headers(self) -> list[str]:
        return list({key: None for record in self._objects() for key in record})

    def column(self, *names: str) -> list[Value] | None:
        """Records need not agree on a key's spelling, and one that lacks it has a blank."""
        wanted = set(map(header_key, names))
        keys = [key for key in self.headers() if header_key(key) in wanted]
        keys.sort(key=lambda key: key not in names)
        found = [next((r[key] for key in keys if key in r), None) for r in self._objects()]
        return [value if isinstance(value, Value) else None for value in found] if keys else None

    def _objects(self) -> Iterable[Mapping[str, Any]]:
        return (record if isinstance(record, dict) else {} for record in self.records)


@dataclass(frozen=True)
class Rows:
    """A file's rows. The service must start without Polars, so its users are imported late."""

    table: "Table"
    today: date

    def encode(self, predictor: Predictor) -> Readable:
        from staffcast.inference.frames import encode_table

        return _readable(encode_table(predictor.manifest.inputs, self.table, self.today))

    def carries(self, predictor: Predictor) -> bool:
        from staffcast.schema.columns import match_headers

        try:
            return bool(match_headers(predictor.manifest.inputs, self.headers()))
        except InputError:
            return False

    def headers(self) -> list[str]:
        return self.table.frame.columns

    def column(self, *names: str) -> list[Value] | None:
        from staffcast.schema.columns import find_header

        header = find_header(self.headers(), *names)
        return None if header is None else self.table.frame[header].to_list()


Workforce = Records | Rows


def employee_ids(workforce: Workforce, predictor: Predictor) -> list[Value] | None:
    return workforce.column(*id_keys(predictor.manifest.id_header))


def still_employed(workforce: Workforce, predictor: Predictor) -> Readable:
    """The readable rows, less any with a past date in the column that training took exits from."""
    staff, header = workforce.encode(predictor), predictor.manifest.exit_header
    exits = workforce.column(header) if header else None
    if exits is None:
        return staff
    order = proven_order(exits)
    past = {value: _has_passed(value, order, workforce.today) for value in set(exits)}
    gone = np.array([past[value] for value in exits], bool)[staff.rows]
    skipped = staff.skipped.model_copy(update={"already_left": int(gone.sum())})
    return Readable(staff.rows[~gone], staff.matrix[~gone], skipped)


def _has_passed(value: Value, order: DateOrder | None, today: date) -> bool:
    try:
        day = read_date(value, order)
    except UnreadableError:
        return True  # some exit is on record, even if its day is unclear
    return day is not None and day <= today


def _readable(encoded: Encoded) -> Readable:
    rows = np.delete(np.arange(len(encoded.matrix)), list(encoded.problems))
    counts = Counter(problem for problems in encoded.problems.values() for problem in problems)
    problems = [SkippedProblem(**each._asdict(), rows=n) for each, n in counts.most_common()]
    skipped = Skipped(rows=len(encoded.problems), problems=problems)
    return Readable(rows, encoded.matrix[rows], skipped)
