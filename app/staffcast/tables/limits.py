"""How large a table may be. Uploads are bounded; a user's own files are not."""

import math
from dataclasses import dataclass

from staffcast.errors import TooLargeError

MEGABYTE = 2**20
SHEET_ROWS = 2**20


@dataclass(frozen=True)
class Limits:
    rows: float = math.inf
    columns: float = 16_384  # as many as a spreadsheet holds
    cells: float = math.inf
    unpacked_bytes: float = math.inf

    def check_shape(self, rows: int, columns: int) -> None:
        sizes = (rows, self.rows), (columns, self.columns), (rows * columns, self.cells)
        for (size, limit), unit in zip(sizes, ("rows", "columns", "cells"), strict=True):
            if size > limit:
                raise TooLargeError(f"The table has more than {limit:,.0f} {unit}. Split it.")

    def check_span(self, rows: int, columns: int) -> None:
        """Bound the area that cells are spread over, empty rows included."""
        if rows * columns > 2 * self.cells or rows > max(SHEET_ROWS, 2 * self.rows):
            raise TooLargeError(
                f"The table spans {rows:,} rows and {columns:,} columns, which is too much. "
                "Split it, or delete any stray cells far from the rest."
            )

    def check_unpacked(self, size: float) -> None:
        if size > self.unpacked_bytes:
            limit = self.unpacked_bytes / MEGABYTE
            raise TooLargeError(f"The file unpacks to more than {limit:,.0f} MB. Split it.")


FILE_LIMITS = Limits()
UPLOAD_LIMITS = Limits(rows=100_000, columns=1000, cells=4_000_000, unpacked_bytes=128 * MEGABYTE)
