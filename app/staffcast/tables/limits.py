"""How large a table may be. Uploads are bounded; a user's own files are not."""

import math
from dataclasses import dataclass

from staffcast.errors import TooLargeError

MEGABYTE = 2**20
SHEET_ROWS, SHEET_COLUMNS = 2**20, 2**14  # as many as a spreadsheet holds


@dataclass(frozen=True)
class Limits:
    rows: float = math.inf
    columns: float = SHEET_COLUMNS
    cells: float = math.inf
    unpacked_bytes: float = math.inf

    def check_shape(self, rows: int, columns: int) -> None:
        sizes = (rows, self.rows), (columns, self.columns), (rows * columns, self.cells)
        for (size, limit), unit in zip(sizes, ("rows", "columns", "cells"), strict=True):
            if size > limit:
                raise TooLargeError(f"The table has more than {limit:,.0f} {unit}. Split it.")

    def check_span(self, rows: int, columns: int) -> None:
        """Bound the area that cells are spread over, empty rows included."""
        too_long = rows > max(2 * SHEET_ROWS, self.rows)
        if too_long or columns > 2 * SHEET_COLUMNS or rows * columns > 2 * self.cells:
            raise TooLargeError(
                "The table spreads over too many rows and columns. "
                "Split it, or delete any stray cells far from the rest."
            )

    def check_unpacked(self, size: float) -> None:
        if size > self.unpacked_bytes:
            limit = self.unpacked_bytes / MEGABYTE
            raise TooLargeError(f"The file unpacks to more than {limit:,.0f} MB. Split it.")


FILE_LIMITS = Limits()
UPLOAD_LIMITS = Limits(rows=100_000, columns=1000, cells=4_000_000, unpacked_bytes=128 * MEGABYTE)
