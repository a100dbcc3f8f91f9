"""The one encoder: values in, and a float32 matrix with one column per field out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from staffcast.errors import Problem, RecordError
from staffcast.schema.fields import Category, Context, Field, Number, Tenure
from staffcast.values.words import UnreadableError, Value

Matrix = NDArray[np.float32]

# A number that never passed one of these is likely a rating, whose scale has nothing beyond it.
_TOPS_OF_SCALES = (1, 3, 4, 5, 6, 7, 10)


@dataclass(frozen=True)
class Encoded:
    """A row for every input row. Those named in `problems` hold no meaning."""

    matrix: Matrix  # (rows, fields); NaN is a blank
    problems: dict[int, list[Problem]]


class Encoder:
    def __init__(self, fields: Sequence[Field]) -> None:
        self.fields = tuple(fields)
        self._readers = [(field.name, field.read) for field in fields]
        self._lowest, self._highest = np.array([_usual_range(f) for f in fields], np.float32).T

    def encode(
        self,
        record: Mapping[str, Value],
        context: Context,
        contexts: Mapping[str, Context] | None = None,
    ) -> list[float]:
        """One matrix row, from a record that has every field under its snake_case name.

        `contexts` takes the place of `context` for the fields that it names.
        """
        if not contexts:
            try:
                return [read(record[name], context) for name, read in self._readers]
            except UnreadableError:
                pass  # read again, for every field's problem
        row, problems = [], []
        for name, read in self._readers:
            try:
                row.append(read(record[name], (contexts or {}).get(name, context)))
            except UnreadableError as error:
                problems.append(Problem(name, str(error)))
        if problems:
            raise RecordError(problems)
        return row

    def stack(self, rows: Sequence[Sequence[float]]) -> Matrix:
        return np.array(rows, np.float32).reshape(-1, len(self.fields))

    def unusual(self, matrix: Matrix) -> NDArray[np.bool_]:
        """The cells that deserve a warning: blank, unseen, or far outside the training range."""
        usual: NDArray[np.bool_] = (matrix >= self._lowest) & (matrix <= self._highest)
        return ~usual

    def warnings(self, matrix: Matrix) -> dict[int, list[str]]:
        """The warnings of each row that has any."""
        rows, columns = self.unusual(matrix).nonzero()
        found: dict[int, list[str]] = {}
        if rows.size:
            blanks = np.isnan(matrix[rows, columns]).tolist()
            for row, column, blank in zip(rows.tolist(), columns.tolist(), blanks, strict=True):
                found.setdefault(row, []).append(warning(self.fields[column], blank=blank))
        return found


def warning(field: Field, *, blank: bool) -> str:
    if blank:
        return f"{field.name} is blank."
    if isinstance(field, Category):
        return f"{field.name} is a category that was unseen or rare in training."
    return f"{field.name} is far outside the range seen in training."


def _usual_range(field: Field) -> tuple[float, float]:
    if isinstance(field, Number) and field.low >= 0 and field.high in _TOPS_OF_SCALES:
        margin = (field.high - field.low) / 20
        return max(0, field.low - margin) if field.low <= 1 else 0, field.high + margin
    if isinstance(field, Number | Tenure):
        return field.usual_range
    return (0, field.unseen - 1) if isinstance(field, Category) else (0, 5)
