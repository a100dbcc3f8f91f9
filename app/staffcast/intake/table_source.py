"""A table, from a file or a data frame, as a source of people."""

from collections.abc import Callable, Iterable
from datetime import date
from threading import Lock
from typing import Any

import numpy as np
import polars as pl
import polars.selectors as cs
from numpy.typing import NDArray

from staffcast.bundle.manifest import Manifest
from staffcast.errors import Problem, RecordError
from staffcast.intake.cells import Cells, Order, Positions, Problems
from staffcast.intake.ids import IdHeaders, one_id
from staffcast.intake.layout import Layout, given_twice
from staffcast.intake.source import standalone
from staffcast.schema.columns import encode_column
from staffcast.schema.encoder import Encoded, Matrix
from staffcast.schema.evidence import DAY_AND_MONTH, doubtful_cells, survey
from staffcast.schema.fields import Context, Tenure
from staffcast.schema.headers import find_header, named_header, require_inputs
from staffcast.schema.records import EMPLOYEE_ID, LONGEST_TEXT, EmployeeId
from staffcast.tables.cells import as_text
from staffcast.tables.table import Table
from staffcast.values.words import Value

# Such an id is read as it stands: it has a digit, so is no blank, and has no decimal point.
_PLAIN_ID = r"^[A-Za-z_-]{0,20}[0-9][A-Za-z0-9_-]{0,100}$"


class WholeFile:
    """What a file's columns prove, for sources that each hold a piece of it."""

    def __init__(self, pieces: Callable[[], Iterable[Table]]) -> None:
        self._pieces = pieces
        self._contexts: dict[str, Context] = {}
        self._surveying = Lock()

    def context(self, header: str, patterns: dict[str, str], day: date) -> Context:
        """The first doubtful cell starts a second pass over the file, which serves them all."""
        with self._surveying:
            if header not in self._contexts:
                frames = (piece.people().frame for piece in self._pieces())
                self._contexts |= survey(patterns, frames, day)
        return self._contexts[header]


class TableIds:
    def __init__(self, frame: pl.DataFrame, ranks: IdHeaders) -> None:
        self.headers = headers = [header for rank in ranks for header in rank]
        self.problems: Problems = {}
        if not headers:
            found = pl.Series(dtype=pl.String).clear(frame.height)
        elif len(headers) == 1 and frame[headers[0]].dtype.is_integer():
            found = frame[headers[0]]
        else:
            found = self._read(pl.DataFrame([_text(frame[header]) for header in headers]), ranks)
        self.column = found.alias(EMPLOYEE_ID)

    def at(self, positions: Positions) -> list[EmployeeId]:
        return self.column.gather(positions).to_list()

    def hashes(self) -> NDArray[np.uint64]:
        hashes = self.column.hash()
        if self.column.has_nulls():
            hashes = hashes.set(self.column.is_null(), 0)
        return hashes.to_numpy()

    def _read(self, cells: pl.DataFrame, ranks: IdHeaders) -> pl.Series:
        first, *rivals = (cells[header] for header in ranks[0])
        plain = first.str.contains(_PLAIN_ID)
        for rival in rivals:
            plain &= first == rival
        if plain.all(ignore_nulls=False):
            return first
        others = (~plain.fill_null(False)).arg_true()
        found: list[EmployeeId] = []
        for at, row in zip(others, cells[others].iter_rows(named=True), strict=True):
            try:
                found.append(one_id(ranks, row))
            except RecordError as error:
                found.append(None)
                self.problems[at] = list(error.problems)
        return first.clone().scatter(others, pl.Series(found, dtype=pl.String))


class TableSource:
    def __init__(
        self, manifest: Manifest, table: Table, day: date, whole: WholeFile | None = None
    ) -> None:
        self.original: Any = table
        self.table, self._fields, self._day = table, manifest.inputs, day
        self._whole = whole or WholeFile(lambda: [table])
        self.headers = table.frame.columns
        self.layout = Layout(manifest, self.headers)
        self.row_numbers = table.row_numbers.to_numpy()
        self.asides = table.asides_by_position()
        self.faults = {at: [Problem("row", why)] for at, why in table.faults_by_position().items()}

    def header(self, name: str) -> str | None:
        return find_header(self.headers, name)

    def cells(self, header: str) -> Cells:
        column = _text(self.table.frame[header]).fill_null("")
        distinct = column.unique(maintain_order=True)
        codes = column.cast(pl.Enum(distinct)).to_physical().to_numpy()
        return Cells([text or None for text in distinct.to_list()], codes)

    def proven_order(self, header: str) -> Order:
        column = self.table.frame[header]
        if column.dtype != pl.String or not column.str.contains(DAY_AND_MONTH).any():
            return None
        return self._proven(header, DAY_AND_MONTH).order

    def ids(self, named: str | None) -> TableIds:
        ranks = [[named_header(self.headers, "--id", named)]] if named else self.layout.ids
        return TableIds(self.table.frame, ranks)

    def encode(self, order_of: Callable[[str], Order]) -> Encoded:
        require_inputs(self._fields, self.headers, self.layout.inputs)
        frame, day = self.table.frame, self._day
        matrix = np.empty((len(self._fields), frame.height), np.float32)
        problems: Problems = {}
        alike: dict[Problem, Problem] = {}  # a column's bad cells tend to fail alike
        for at, field in enumerate(self._fields):

            def context(header: str, is_date: bool = isinstance(field, Tenure)) -> Context:
                return Context(day, order=order_of(header)) if is_date else self._proven(header)

            first, *others = self.layout.inputs[field.name]
            matrix[at], messages = encode_column(field, frame[first], day, context)
            found = {row: Problem(field.name, message) for row, message in messages.items()}
            for header in others:
                again, messages = encode_column(field, frame[header], day, context)
                differs = (again != matrix[at]) & ~(np.isnan(again) & np.isnan(matrix[at]))
                clashes = dict.fromkeys(np.flatnonzero(differs).tolist(), given_twice(field.name))
                found = clashes | {r: Problem(field.name, m) for r, m in messages.items()} | found
            for row, problem in found.items():
                problems.setdefault(row, []).append(alike.setdefault(problem, problem))
        return Encoded(np.ascontiguousarray(matrix.T), problems)

    def inputs(self, positions: Positions, matrix: Matrix) -> list[dict[str, Value]]:
        headers = {name: found[0] for name, found in self.layout.inputs.items()}
        frame = self.table.frame.select(cs.by_name(*headers.values()))[positions]
        cells = {name: _text(frame[h]).str.head(LONGEST_TEXT) for name, h in headers.items()}
        found = pl.DataFrame(cells).to_dicts()
        for field, encoded in zip(self._fields, matrix.T, strict=True):
            if (pattern := doubtful_cells(field)) and cells[field.name].str.contains(pattern).any():
                standalone(field, found, encoded, self._day)
        return found

    def _proven(self, header: str, pattern: str | None = None) -> Context:
        patterns = dict.fromkeys(self.layout.employment.dates, DAY_AND_MONTH)
        for field in self._fields:
            if doubtful := doubtful_cells(field):
                patterns |= dict.fromkeys(self.layout.inputs[field.name], doubtful)
        patterns |= {header: pattern} if pattern else {}
        texts = {h: p for h, p in patterns.items() if self.table.frame[h].dtype == pl.String}
        return self._whole.context(header, texts, self._day)


def _text(column: pl.Series) -> pl.Series:
    """A data frame's numbers keep their type until text is needed."""
    return column if column.dtype == pl.String else as_text(column)
