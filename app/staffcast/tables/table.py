"""A table as read from a file."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import polars as pl

DAMAGED = "The file is damaged, protected by a password, or not a table. Export it again."


@dataclass(frozen=True)
class Table:
    frame: pl.DataFrame  # every column is text, unpadded, with null for an empty cell
    row_numbers: pl.Series  # where each row stands in the file, as a spreadsheet counts
    # Why a row's cells cannot be matched to the headers, by row number.
    faults: dict[int, str] = field(default_factory=dict)

    def filter(self, keep: pl.Series) -> "Table":
        if keep.all():
            return self
        return Table(self.frame.filter(keep), self.row_numbers.filter(keep), self.faults)

    def slices(self, rows: int) -> Iterator["Table"]:
        for at in range(0, self.frame.height or 1, rows):
            yield Table(self.frame.slice(at, rows), self.row_numbers.slice(at, rows), self.faults)

    def faults_by_position(self) -> dict[int, str]:
        positions = self.row_numbers.is_in(list(self.faults)).arg_true() if self.faults else ()
        return {at: self.faults[self.row_numbers[at]] for at in positions}


def numbered(frame: pl.DataFrame, first: int, faults: dict[int, str] | None = None) -> Table:
    """A table of rows that follow one another in their file."""
    numbers = pl.int_range(first, first + frame.height, eager=True).alias("row")
    return Table(frame, numbers, faults or {})
