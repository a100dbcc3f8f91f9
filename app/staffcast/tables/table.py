"""A table as read from a file."""

from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class Table:
    frame: pl.DataFrame  # every column is text, unpadded, with null for an empty cell
    row_numbers: pl.Series  # where each row stands in the file, as a spreadsheet counts
