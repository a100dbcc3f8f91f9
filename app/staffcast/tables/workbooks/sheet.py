"""A sheet as the person who made it sees it."""

import re
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import polars as pl

from staffcast.errors import InputError
from staffcast.tables.table import DAMAGED

# Zeros, with a fixed text before them or dashes among them: 000000, "E"0000, 000\-000.
_ID_FORMAT = re.compile(r'(?:"[^"0$]*"|\\[^0$])*00(?:0|\\?-|"-")*(?:;@)?')


class Area(NamedTuple):
    """Positions in a grid, as in a slice: the bottom and the right are past the end."""

    top: int
    bottom: int
    left: int
    right: int


@dataclass(frozen=True)
class Sheet:
    grid: pl.DataFrame  # text, from the first row. A date cell reads 2024-03-31 00:00:00
    merged: list[Area]

    def unmerged(self) -> pl.DataFrame:
        """Merged cells repeat their value, but for a title or label that opens a row."""
        if not self.merged or self.grid.is_empty():
            return self.grid
        cells = pl.concat(self.grid.get_columns())
        filled = cells.is_not_null().to_numpy().reshape(self.grid.width, -1)
        sources = np.arange(len(cells)).reshape(filled.shape)  # (columns, rows)
        covered = 0
        for top, bottom, left, right in self.merged:
            if left < 0 or not filled[left : left + 1, top : top + 1].any():
                continue
            opens_row = not filled[:left, top].any()
            area = sources[left : left + 1 if opens_row else right, top:bottom]
            area[:] = sources[left, top]
            if (covered := covered + area.size) > len(cells):  # only overlapping areas can
                raise InputError(DAMAGED)
        return pl.DataFrame(dict(zip(self.grid.columns, map(cells.gather, sources), strict=True)))


class Workbook(Protocol):
    names: list[str]  # one or more

    def is_visible(self, name: str) -> bool: ...
    def read(self, name: str) -> Sheet: ...


def is_id_format(number_format: str) -> bool:
    return bool(_ID_FORMAT.fullmatch(number_format))


def as_shown(cells: pl.Series, id_format: str) -> pl.Series:
    """Whole numbers as such a format shows them: 42 under `"E"0000` is E0042."""
    template = re.sub(r'["\\]|;@', "", id_format)
    first, *others = map(len, re.findall("0+", template))
    groups = "".join(rf"(\d{{{digits}}})" for digits in others)
    numbers = iter(range(1, len(others) + 2))
    layout = re.sub("0+", lambda zeros: f"${{{next(numbers)}}}", template)
    shown = cells.str.zfill(first + sum(others)).str.replace(rf"^(\d+){groups}$", layout)
    return shown.zip_with(cells.str.contains(r"^\d+$").fill_null(False), cells)
