"""CSV and its kin, read a block at a time.

Polars parses the blocks in which every row is regular. The csv module parses the others: it
forgives stray quotes, and tells how many cells each row really has.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from io import StringIO
from itertools import chain, islice
from typing import TextIO

import polars as pl

from staffcast.tables.cells import unpadded
from staffcast.tables.layout import OPENING_ROWS, Header, find_header, without_fillers
from staffcast.tables.limits import Limits
from staffcast.tables.rows import find_separator, read_lines, split_rows
from staffcast.tables.surveys import Row
from staffcast.tables.table import Table, numbered

_BLOCK_CHARACTERS = 2**21
_BLOCK_CELLS = 2**18
_WIDEST_FOR_POLARS = 300  # past this, checking a block costs more than the csv module does


def read_delimited(text: TextIO, limits: Limits) -> Iterator[Table]:
    separator = find_separator(text)
    opening = []
    for row in islice(split_rows(read_lines(text), separator, 1), OPENING_ROWS):
        limits.check_shape(0, len(row))
        opening.append(row)
    header = find_header(opening)
    for piece in _Parser(separator, header, opening[header.end :], limits).pieces(text):
        yield replace(without_fillers(piece, header.cells), notes=header.notes)


class _Parser:
    """Turns the rows under a header into tables."""

    def __init__(
        self, separator: str, header: Header, rows: list[list[str]], limits: Limits
    ) -> None:
        self._separator, self._opening, self._limits = separator, rows, limits
        self._next = header.end + 1
        self._schema = dict.fromkeys(header.names, pl.String)
        self._widths = _usual_widths(header.cells, rows)
        mark = f"\\x{{{ord(separator):x}}}"
        self._any_cell = rf'"(?:[^"]|"")*"|[^"\n{mark}]*'
        self._tidy_cell = (
            rf'"[^"\s](?:[^"]*[^"\s])?"|(?:[^"\s{mark}](?:[^"\n{mark}]*[^"\s{mark}])?)?'
        )
        self._mark = mark

    def pieces(self, text: TextIO) -> Iterator[Table]:
        yield self._from_rows(self._opening)
        while block := text.read(_BLOCK_CHARACTERS) + next(read_lines(text), ""):
            block = block if block.endswith("\n") else block + "\n"
            if self._is_regular(block, self._tidy_cell):
                yield self._piece(self._parse(block))
            elif self._is_regular(block, self._any_cell):
                yield self._piece(self._parse(block).select(unpadded(pl.all())))
            else:
                rows = self._irregular_rows(block, text)
                while some := list(islice(rows, _BLOCK_CELLS // len(self._schema))):
                    yield self._from_rows(some)

    def _is_regular(self, block: str, cell: str) -> bool:
        """Whether every row has as many such cells as the header."""
        width = len(self._schema)
        if not (1 < width <= _WIDEST_FOR_POLARS and self._separator.isascii()):
            return False
        rows = rf"\A(?:(?:{cell})(?:{self._mark}(?:{cell})){{{width - 1}}}\n)+\z"
        return bool(pl.Series([block]).str.contains(rows).item())

    def _parse(self, block: str) -> pl.DataFrame:
        cells = block.encode()
        return pl.read_csv(cells, has_header=False, separator=self._separator, schema=self._schema)

    def _irregular_rows(self, block: str, text: TextIO) -> Iterator[list[str]]:
        """The block's rows. The last may run on into the text that follows."""
        lines = StringIO(block)
        for row in split_rows(chain(lines, read_lines(text)), self._separator, self._next):
            yield row
            if lines.tell() == len(block):
                return

    def _from_rows(self, rows: list[list[str]]) -> Table:
        width = len(self._schema)
        faults = {}
        for at, row in enumerate(rows):
            if len(row) == width:
                continue
            if (row and len(row) not in self._widths) or "".join(row[width:]).strip():
                faults[self._next + at] = (
                    f"has {len(row)} cells where the header has {width}; "
                    "look for a missing cell, or a separator outside quotes"
                )
            rows[at] = row[:width] + [""] * (width - len(row))
        frame = pl.DataFrame(rows, self._schema, orient="row")
        return self._piece(frame.select(unpadded(pl.all())), faults)

    def _piece(self, frame: pl.DataFrame, faults: dict[int, str] | None = None) -> Table:
        piece = numbered(frame, self._next, faults)
        self._next += frame.height
        self._limits.check_span(self._next, frame.width)
        return piece


def _usual_widths(header: Row, rows: list[list[str]]) -> set[int]:
    """The numbers of cells that show a habit of the file's writer, and not a damaged row."""
    width = len(header)
    rows = [row for row in rows if any(row)]
    counts = Counter(map(len, rows))
    named = max(at for at, cell in enumerate(header, 1) if cell and cell.strip())
    usual = set(range(named, width + 1))
    if counts[width + 1] > len(rows) / 2:  # it ends each row with a separator
        usual.add(width + 1)
    short = sum(len(row) < named for row in rows)
    if short > 2 and all(row[-1] for row in rows):  # it leaves out the blanks that end a row
        usual.update(range(named))
    return usual
