"""What intake needs from a list of records or a table, so that no rule knows which it has."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from staffcast.intake.cells import Cells, Order, Positions, Problems
from staffcast.intake.layout import Layout
from staffcast.schema.encoder import Encoded, Matrix
from staffcast.schema.evidence import doubtful_cells
from staffcast.schema.fields import Field, Number, Tenure
from staffcast.schema.records import EmployeeId
from staffcast.values.dates import DAYS_PER_YEAR
from staffcast.values.words import Value


class Ids(Protocol):
    problems: Problems

    def at(self, positions: Positions) -> list[EmployeeId]: ...

    def hashes(self) -> NDArray[np.uint64]:
        """(rows,) equal for one person's rows, and 0 for a row with no id."""


class Source(Protocol):
    original: Any  # the list of records, or the Table
    headers: list[str]
    layout: Layout
    row_numbers: NDArray[np.int64]  # as a spreadsheet counts, or from 1 in a list or a frame
    asides: dict[int, str]  # why a row is not a person, by position
    faults: Problems  # rows that are no record, or whose cells cannot be matched to the headers

    def header(self, name: str) -> str | None:
        """The header that a name refers to, whatever its case and punctuation."""

    def cells(self, header: str) -> Cells: ...

    def proven_order(self, header: str) -> Order:
        """What the column's own dates prove about day and month."""

    def ids(self, named: str | None) -> Ids: ...

    def encode(self, order_of: Callable[[str], Order]) -> Encoded:
        """The model's inputs. `order_of` says how a column's unclear dates are read."""

    def inputs(self, positions: Positions, matrix: Matrix) -> list[dict[str, Value]]:
        """The inputs of the rows that `matrix` encodes, by name, and spelled to stand alone."""


def standalone(field: Field, inputs: list[dict[str, Value]], encoded: Matrix, day: date) -> None:
    """Respell values that other rows settled, so that the log reads the same without those."""
    is_doubtful = re.compile(doubtful_cells(field) or "").search
    for record, number in zip(inputs, encoded, strict=True):
        if not is_doubtful(str(record[field.name])) or not isinstance(record[field.name], str):
            continue
        if np.isnan(number):
            record[field.name] = None
        elif isinstance(field, Tenure):
            record[field.name] = str(day - timedelta(round(float(number) * DAYS_PER_YEAR)))
        elif isinstance(field, Number):
            level = field.inflation.level(day) if field.inflation else 1
            record[field.name] = float(f"{number * level:.7g}")  # all that float32 holds
