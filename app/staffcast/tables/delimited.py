"""CSV and its kin, read a block at a time.

Polars parses the blocks in which every row is regular. The csv module parses the others: it
forgives stray quotes, and tells how many cells each row really has.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from io import StringIO
from itertools import chain, islice
from typing import TextIO

import polars as pl

from staffcast.errors import InputError
from staffcast.tables.cells import unpadded
from staffcast.tables.layout import OPENING_ROWS, body, column_names, find_header_row, is_label
from staffcast.tables.limits import Limits
from staffcast.tables.table import Table, numbered

_SEPARATORS = "\t;|,"  # the first wins a tie, as cells hold commas far more often than tabs
_DECLARED = re.compile(r'"?sep=([^\w"\n])"?[\t;|,]*\n', re.IGNORECASE)
_BLOCK_CHARACTERS = 2**21
_SAMPLE_CHARACTERS = 2**17
_BLOCK_CELLS = 2**21
_WIDEST_FOR_POLARS = 500  # its regular expressions have a size limit


def read_delimited(text: TextIO, limits: Limits) -> Iterator[Table]:
    sample = text.read(_SAMPLE_CHARACTERS)
    text.seek(0)
    if declared := _DECLARED.match(sample):
        text.readline()
    separator = declared[1] if declared else max(_SEPARATORS, key=lambda s: _fit(sample, s))
    opening = list(islice(_rows(iter(text.readline, ""), separator, 1), OPENING_ROWS))
    limits.check_shape(0, max(map(len, opening), default=0))
    at = find_header_row(opening)
    parser = _Parser(separator, opening[at], opening[at + 1 :], at + 2, limits)
    return body(parser.pieces(text), opening[at])


def _fit(sample: str, separator: str) -> int:
    """How well a separator explains a text: clean headers, over many rows of one width."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(csv.reader(StringIO(sample), delimiter=separator), OPENING_ROWS))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths or not any(cell.strip() for row in rows for cell in row):
        return int(separator == ",")
    header = rows[find_header_row(rows)]
    clean = [cell for cell in header if is_label(cell) and not set(cell) & set(_SEPARATORS)]
    return (1 + len(clean)) * max(widths.values())


def _rows(lines: Iterable[str], separator: str, first: int) -> Iterator[list[str]]:
    """Each row's cells. A stray quote is forgiven unless it could swallow the rows after it."""
    taken: list[str] = []

    def watched() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line
        taken.append("")

    reader = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    number = first
    try:
        for row in reader(watched()):
            if len(taken) > 1:
                next(reader(taken, strict=True))
            taken.clear()
            yield row
            number += 1
    except csv.Error:
        cause = "a quote that never closes, or a cell that is too long"
        raise InputError(f"Row {number} has {cause}.") from None


class _Parser:
    """Turns the rows under a header into tables."""

    def __init__(
        self, separator: str, header: list[str], rows: list[list[str]], first: int, limits: Limits
    ) -> None:
        self._separator, self._opening, self._next, self._limits = separator, rows, first, limits
        self._schema = dict.fromkeys(column_names(header), pl.String)
        self._widths = _usual_widths(header, rows)
        mark = f"\\x{{{ord(separator):x}}}"
        cell = rf'(?:"(?:[^"]|"")*"|[^"\n{mark}]*)'
        self._regular = rf"\A(?:{cell}(?:{mark}{cell}){{{len(header) - 1}}}\n)+\z"

    def pieces(self, text: TextIO) -> Iterator[Table]:
        yield self._from_rows(self._opening)
        while block := text.read(_BLOCK_CHARACTERS) + text.readline():
            block = block if block.endswith("\n") else block + "\n"
            if self._is_regular(block):
                cells = block.encode()
                schema, mark = self._schema, self._separator
                yield self._piece(
                    pl.read_csv(cells, has_header=False, separator=mark, schema=schema)
                )
            else:
                rows = self._irregular_rows(block, text)
                while some := list(islice(rows, _BLOCK_CELLS // len(self._schema))):
                    yield self._from_rows(some)

    def _is_regular(self, block: str) -> bool:
        suits_polars = 1 < len(self._schema) <= _WIDEST_FOR_POLARS and self._separator.isascii()
        return suits_polars and pl.Series([block]).str.contains(self._regular).item()

    def _irregular_rows(self, block: str, text: TextIO) -> Iterator[list[str]]:
        """The block's rows. The last may run on into the text that follows."""
        lines = StringIO(block)
        for row in _rows(chain(lines, iter(text.readline, "")), self._separator, self._next):
            yield row
            if lines.tell() == len(block):
                return

    def _from_rows(self, rows: list[list[str]]) -> Table:
        width = len(self._schema)
        faults = {}
        for at, row in enumerate(rows):
            if len(row) == width:
                continue
            if len(row) not in self._widths or "".join(row[width:]).strip():
                faults[self._next + at] = (
                    f"has {len(row)} cells where the header has {width}; "
                    "look for a missing cell, or a separator outside quotes"
                )
            rows[at] = row[:width] + [""] * (width - len(row))
        return self._piece(pl.DataFrame(rows, self._schema, orient="row"), faults)

    def _piece(self, frame: pl.DataFrame, faults: dict[int, str] | None = None) -> Table:
        piece = numbered(frame.select(unpadded(pl.all())), self._next, faults)
        self._next += frame.height
        self._limits.check_span(self._next, frame.width)
        return piece


def _usual_widths(header: list[str], rows: list[list[str]]) -> set[int]:
    """The numbers of cells that show a habit of the file's writer, and not a damaged row."""
    width = len(header)
    rows = [row for row in rows if any(row)]
    counts = Counter(map(len, rows))
    named = max(at for at, cell in enumerate(header, 1) if cell.strip())
    usual = set(range(named, width + 1))
    if counts[width + 1] > len(rows) / 2:  # it ends each row with a separator
        usual.add(width + 1)
    short = sum(len(row) < named for row in rows)
    if short > 2 and all(row[-1] for row in rows):  # it leaves out the blanks that end a row
        usual.update(range(named))
    return usual
