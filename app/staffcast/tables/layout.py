"""Finding the table among what surrounds it: titles, empty rows, totals and notes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from statistics import median_high
from typing import NamedTuple

import polars as pl

from staffcast.errors import InputError
from staffcast.tables.asides import UsualRow
from staffcast.tables.surveys import Row, is_survey_monkey, qualtrics_rows, with_items
from staffcast.tables.table import Table, column_name

OPENING_ROWS = 200  # the header is among these
_TITLE_ROWS = 20
_HEADER_SHARE = 0.7
_SURVEY = ("The rows that a survey tool adds under the first are read as part of the header.",)


class Header(NamedTuple):
    first: int  # the position of its first row
    end: int  # and of the first row under it
    cells: Row
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return column_names(self.cells)


def find_header(rows: Sequence[Row]) -> Header:
    """The header among a table's opening rows, with any further rows that a survey tool adds."""
    at = find_header_row(rows)
    # A matrix question leaves gaps in its header, which may then have been passed over.
    for first in range(min(at + 1, len(rows) - 1)):
        if is_survey_monkey(rows[first], rows[first + 1]):
            return Header(first, first + 2, with_items(rows[first], rows[first + 1]), _SURVEY)
    extra = qualtrics_rows(rows[at], rows[at + 1 :])
    return Header(at, at + 1 + extra, rows[at], _SURVEY if extra else ())


def find_header_row(rows: Sequence[Row]) -> int:
    """The first row that is about as full as the table, which a title is not."""
    cells = [_filled(row) for row in rows]
    if not any(cells):
        raise InputError("The file is empty. It needs a header row, and a row per employee.")
    typical = median_high(len(row) for row in cells if row)
    # Data can be mostly blank, so a row of nothing but words also shows the table's width.
    worded = [len(row) for row in cells[:_TITLE_ROWS] if all(map(is_label, row))]
    width = max([typical, *worded])
    return next(at for at, row in enumerate(cells) if len(row) > _HEADER_SHARE * width)


def is_label(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def column_names(header: Row) -> list[str]:
    """Every copy of a repeated header is numbered, so that none is taken for the only one."""
    names = [" ".join((cell or "").split()) or unnamed(at) for at, cell in enumerate(header)]
    while len(counts := Counter(names)) < len(names):
        seen: Counter[str] = Counter()
        for at, name in enumerate(names):
            seen[name] += 1
            names[at] = f"{name} ({seen[name]})" if counts[name] > 1 else name
    return list(map(column_name, names))


def unnamed(position: int) -> str:
    return f"column {position + 1}"


def find_asides(frame: pl.DataFrame) -> dict[int, str]:
    """Why each row that is not a person is not one, by position. Text must be as in a `Table`."""
    if not any(column.has_nulls() for column in frame):  # every such row has gaps
        return {}
    return UsualRow(frame).asides(frame)


def with_asides(pieces: Iterable[Table]) -> Iterator[Table]:
    """The same pieces, each knowing which of its rows are not people."""
    usual = None
    for piece in pieces:
        usual = usual or UsualRow(piece.frame)
        numbers = piece.row_numbers
        found = usual.asides(piece.frame, partial(_stands_apart, piece))
        asides = {numbers[at]: why for at, why in found.items()}
        faults = {number: why for number, why in piece.faults.items() if number not in asides}
        yield replace(piece, faults=faults, asides=asides)


def _stands_apart(piece: Table, at: int) -> bool:
    """Whether a row follows an empty one, or lacks the separators of the rest."""
    number = piece.row_numbers[at]
    return number in piece.faults or (at > 0 and number > piece.row_numbers[at - 1] + 1)


def without_fillers(piece: Table, header: Row) -> Table:
    """Drop empty rows, ruled lines, and the header where joined exports repeat it."""
    frame = piece.frame
    labels = [(cell or "").strip() for cell in header]
    # Such a row gives itself away in any one column, so the rest are rarely looked at.
    probe = min(range(frame.width), key=lambda at: frame.to_series(at).null_count())
    cells = [pl.nth(at).fill_null("") for at in range(frame.width)]
    ruled = [cell.str.contains(r"^(?:[-=_`]{3,})?$") for cell in cells]
    repeated = [cell == label for cell, label in zip(cells, labels, strict=True)]
    if not frame.select((ruled[probe] | repeated[probe]).any()).item():
        return piece
    filler = frame.select(pl.all_horizontal(ruled) | pl.all_horizontal(repeated)).to_series()
    return piece.filter(~filler)


def _filled(row: Row) -> list[str]:
    return [cell for cell in row if cell and not cell.isspace()]
