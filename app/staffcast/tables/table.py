"""A table as read from a file."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import polars as pl

DAMAGED = "The file is damaged, protected by a password, or not a table. Export it again."


@dataclass(frozen=True)
class Table:
    frame: pl.DataFrame  # every column is text, unpadded, with null for an empty cell
    row_numbers: pl.Series  # where each row stands in the file, as a spreadsheet counts
    # Why a row's cells cannot be matched to the headers, by row number.
    faults: dict[int, str] = field(default_factory=dict)
    # Why a row is not a person, by row number. No row is both this and a fault.
    asides: dict[int, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()  # what the reader concluded about the file, to tell the user

    def filter(self, keep: pl.Series) -> "Table":
        if keep.all():
            return self
        return replace(
            self, frame=self.frame.filter(keep), row_numbers=self.row_numbers.filter(keep)
        )

    def slices(self, rows: int) -> Iterator["Table"]:
        for at in range(0, self.frame.height or 1, rows):
            part = slice(at, at + rows)
            yield replace(self, frame=self.frame[part], row_numbers=self.row_numbers[part])

    def people(self) -> "Table":
        """The table without its headings, totals and the like."""
        if not self.asides:
            return self
        return replace(self.filter(~self.row_numbers.is_in(list(self.asides))), asides={})

    def faults_by_position(self) -> dict[int, str]:
        return self._by_position(self.faults)

    def asides_by_position(self) -> dict[int, str]:
        return self._by_position(self.asides)

    def _by_position(self, reasons: dict[int, str]) -> dict[int, str]:
        if not reasons:
            return {}
        positions = self.row_numbers.is_in(list(reasons)).arg_true()
        numbers = self.row_numbers.gather(positions)
        return {at: reasons[number] for at, number in zip(positions, numbers, strict=True)}


def column_name(header: str) -> str:
    """Polars takes `^...$` for a pattern, even as a series' own name. A final space stops that."""
    return f"{header} " if header.startswith("^") and header.endswith("$") else header


def numbered(frame: pl.DataFrame, first: int, faults: dict[int, str] | None = None) -> Table:
    """A table of rows that follow one another in their file."""
    numbers = pl.int_range(first, first + frame.height, eager=True).alias("row")
    return Table(frame, numbers, faults or {})
