"""A list of records, as a source of people."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from staffcast.errors import InputError, Problem, RecordError, TooLargeError
from staffcast.intake.cells import Cells, Order, Positions, Problems
from staffcast.intake.ids import one_id
from staffcast.intake.layout import Layout
from staffcast.intake.records import MOST_KEYS, RecordLayout, RecordParser, usable_keys
from staffcast.intake.source import standalone
from staffcast.schema.encoder import Encoded, Matrix
from staffcast.schema.evidence import doubtful_cells, proven_by
from staffcast.schema.fields import Context, Tenure
from staffcast.schema.headers import find_header, headers_named
from staffcast.schema.records import EmployeeId
from staffcast.values.words import Value

_KEPT_LAYOUTS = 2000  # each is larger than its record, so any others are worked out again


class RecordIds:
    def __init__(self, ids: list[EmployeeId], problems: Problems) -> None:
        self._ids, self.problems = ids, problems

    def at(self, positions: Positions) -> list[EmployeeId]:
        return [self._ids[at] for at in positions.tolist()]

    def hashes(self) -> NDArray[np.uint64]:
        numbers: dict[str, int] = {}
        found = [
            0 if e is None else numbers.setdefault(str(e), len(numbers) + 1) for e in self._ids
        ]
        return np.array(found, np.uint64)


class RecordSource:
    """Records need not agree on their keys. One that lacks a key has a blank in that column."""

    def __init__(self, parser: RecordParser, records: Sequence[object], day: date) -> None:
        self.original: Any = records
        self._parser, self._day = parser, day
        self._records: list[dict[str, Any]] = []
        self._layouts: list[RecordLayout | None] = []
        distinct: set[RecordLayout] = set()
        keys: dict[Any, Any] = {}
        self.faults: Problems = {}
        self._contexts: dict[str, Context] = {}
        self._inputs: dict[int, dict[str, Value]] = {}  # by position, once encoded
        for at, sent in enumerate(records):
            try:
                record = parser.tidy(sent)
                layout = parser.layout(record)
            except RecordError as error:
                record, layout, self.faults[at] = {}, parser.layout({}), list(error.problems)
            self._records.append(record)
            if layout not in distinct:
                keys |= record
                if len(keys) > MOST_KEYS:
                    raise TooLargeError(f"The records have more than {MOST_KEYS:,} different keys.")
                if len(distinct) < _KEPT_LAYOUTS:
                    distinct.add(layout)
            self._layouts.append(layout if layout in distinct else None)
        self.headers = usable_keys(list(keys))
        self.layout: Layout = parser.layout(dict.fromkeys(self.headers))
        self.row_numbers = np.arange(1, len(records) + 1)
        self.asides: dict[int, str] = {}

    def header(self, name: str) -> str | None:
        return name if name in self.headers else next(iter(headers_named(self.headers, name)), None)

    def cells(self, header: str) -> Cells:
        found: list[Any] = [record.get(header) for record in self._records]
        for other in headers_named(self.headers, header):
            if other != header:
                pairs = zip(self._records, found, strict=True)
                found = [
                    value if header in record else record.get(other, value)
                    for record, value in pairs
                ]
        codes: dict[Value, int] = {}
        places = [codes.setdefault(_as_cell(value), len(codes)) for value in found]
        return Cells(list(codes), np.array(places, np.intp))

    def proven_order(self, header: str) -> Order:
        return proven_by(self._texts([header]), self._day).order

    def ids(self, named: str | None) -> RecordIds:
        if named and self.headers and not self.header(named):
            raise InputError(
                "--id (in a request, ?id=): no record has that key. Check its spelling."
            )
        ids: list[EmployeeId] = []
        problems: Problems = {}
        for at, record in enumerate(self._records):
            layout = self._layout(at)
            try:
                header = named and find_header(usable_keys(list(record)), named)
                ids.append(one_id([[header]] if header else layout.ids, record))
            except RecordError as error:
                ids.append(None)
                problems[at] = list(error.problems)
        return RecordIds(ids, problems)

    def encode(self, order_of: Callable[[str], Order]) -> Encoded:
        parser, fields = self._parser, self._parser.manifest.inputs
        self._contexts = self._survey(order_of)
        rows = [[0.0] * len(fields)] * len(self._records)
        problems: Problems = {}
        alike: dict[tuple[Problem, ...], list[Problem]] = {}  # bad records tend to fail alike
        for at, record in enumerate(self._records):
            layout = self._layout(at)
            try:
                inputs = self._inputs[at] = parser.inputs(record, layout)
                rows[at] = parser.encode(record, layout, inputs, self._day, self._contexts)
            except RecordError as error:
                problems[at] = alike.setdefault(tuple(error.problems), list(error.problems))
        return Encoded(np.array(rows, np.float32).reshape(-1, len(fields)), problems)

    def inputs(self, positions: Positions, matrix: Matrix) -> list[dict[str, Value]]:
        found = [self._inputs[at] for at in positions.tolist()]
        for field, encoded in zip(self._parser.manifest.inputs, matrix.T, strict=True):
            if field.name in self._contexts:
                standalone(field, found, encoded, self._day)
        return found

    def _layout(self, at: int) -> RecordLayout:
        return self._layouts[at] or self._parser.layout(self._records[at])

    def _survey(self, order_of: Callable[[str], Order]) -> dict[str, Context]:
        """A context for each input of which some value could be read in two ways."""
        contexts = {}
        for field in self._parser.manifest.inputs:
            pattern, keys = doubtful_cells(field), self.layout.inputs[field.name]
            texts = self._texts(keys) if pattern else set()
            if pattern and any(map(re.compile(pattern).search, texts)):
                contexts[field.name] = (
                    Context(self._day, order=order_of(keys[0]))
                    if isinstance(field, Tenure)
                    else proven_by(texts, self._day)
                )
        return contexts

    def _texts(self, keys: Sequence[str]) -> set[str]:
        return {
            value
            for key in keys
            for record in self._records
            if type(value := record.get(key)) is str
        }


def _as_cell(value: object) -> Value:
    if type(value) is bool:
        return str(value).lower()  # as a key of a dict, True would be 1
    return value if isinstance(value, str | int | float) else None
