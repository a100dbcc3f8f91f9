"""Rows that hold something and are not a person: headings, child rows, totals and notes.

In doubt a row is a person. It is judged beside the table's opening rows, which show what a
person's row looks like.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from operator import add, and_

import polars as pl
import polars.selectors as cs

from staffcast.tables.cells import as_text
from staffcast.values.languages import phrases
from staffcast.values.words import is_blank, snake_case

HEADING = "Not a person: a group heading."
CHILD = "Not a person: a continuation of the row above."
TOTAL = "Not a person: a total."
UNITS = "Not a person: a row of units."
NOTE = "Not a person: a note."

_SAMPLE_ROWS = 150
_GLANCE = 20  # cells, which tell amounts from words
_MOST = 0.8
_SENTENCE_WORDS = 5
_TOTAL_WORD = f"(?:{'|'.join(phrases('values', 'total'))})"
_ONLY_TOTAL = re.compile(rf"{_TOTAL_WORD}(?: ?[:(].*| \d.*)?", re.IGNORECASE)
_TOTAL_OF = re.compile(rf"{_TOTAL_WORD}(?: for| -)? (.+)|(.+?)(?: -)? {_TOTAL_WORD}", re.IGNORECASE)
_COUNTED = re.compile(r".+\(\d[\d,.]*(?: \w+)?\)|[^:]*[^\W\d] ?: .+")  # Ops (148), Team: Ops
_CODE = re.compile(r"\S*\d\S*(?: \d.*)?")  # an id, a number or a date
_PLAIN_CODE = r"^[\w./-]*\d[\w./-]*$"
_AMOUNT = re.compile(r"\W{0,3}\d[\d.,' ]*\W{0,3}")
_NAMES_A_PERSON = re.compile(r"(?:^|_)(?:id|nr|no|number|name|worker|employee)$")

FilledCells = dict[str, str]  # a row's filled cells by header, from left to right


class UsualRow:
    """What people's rows have in common. Columns are known by header.

    Most tables have no unusual row, so each trait is worked out when it is first needed.
    """

    def __init__(self, frame: pl.DataFrame) -> None:
        rows = [row for row in _cells(frame.head(_SAMPLE_ROWS)) if not _only_a_total(row)]
        fullest = max(map(len, rows), default=0)
        rows = [row for row in rows if len(row) > 0.6 * fullest]
        self._columns = {name: [row[name] for row in rows if name in row] for name in frame.columns}
        self.width = frame.width
        self.filled = [n for n, cells in self._columns.items() if len(cells) > _MOST * len(rows)]

    @cached_property
    def coded(self) -> set[str]:
        """The columns of ids, numbers or dates."""
        return {name for name, cells in self._columns.items() if _mostly(_CODE, cells)}

    @cached_property
    def counted(self) -> set[str]:
        """The columns of such text as `Ann Lee (1042)`, which elsewhere is a heading."""
        return {name for name, cells in self._columns.items() if _mostly(_COUNTED, cells)}

    @cached_property
    def identity(self) -> str | None:
        return next((name for name in self.filled if _identifies(name, self._columns[name])), None)

    def asides(
        self, frame: pl.DataFrame, apart: Callable[[int], bool] = lambda at: False
    ) -> dict[int, str]:
        """Why each such row is no person, by position. A row `apart` stands off from the table."""
        if len(self.filled) < 2 or (positions := self._unusual(frame)).is_empty():
            return {}
        rows = dict(zip(positions, _cells(frame[positions]), strict=True))
        above = _cells(frame[(positions - 1).clip(0)])
        below = _cells(frame[(positions + 1).clip(0, frame.height - 1)])
        shapes = Counter(map(tuple, rows.values()))
        footer = frame.height
        while footer - 1 in rows:
            footer -= 1
        found = {}
        for (at, row), previous, following in zip(rows.items(), above, below, strict=True):
            if not row:
                continue
            around = [other for other in (previous, following) if other != row]
            if at > 0 and self._repeats_only_the_id(row, previous):
                found[at] = CHILD
            elif self._is_total(row, around):
                found[at] = TOTAL
            elif at >= footer and self._is_note(row, apart=apart(at)):
                found[at] = NOTE
            elif self._is_heading(row, around):
                found[at] = HEADING
            elif at == 0 and self._is_units(row):
                found[at] = UNITS
            elif at > 0 and self._is_child(row, recurs=shapes[tuple(row)] > 1):
                found[at] = CHILD
        return found

    def _unusual(self, frame: pl.DataFrame) -> pl.Series:
        """The positions of the few rows that deserve a closer look."""
        first = frame[self.filled[0]]
        gaps = {name: _is_empty(frame[name]) for name in self.filled if _has_gaps(frame[name])}
        unusual = _is_empty(first)
        if 2 * len(gaps) >= len(self.filled) - 1:
            missing = reduce(add, (gap.cast(pl.UInt16) for gap in gaps.values()))
            unusual |= 2 * missing >= len(self.filled) - 1
        # A total can have every number, but has no word after its label.
        worded = [n for n in self.filled[1:] if not _mostly(_AMOUNT, self._columns[n][:_GLANCE])]
        if first.dtype == pl.String and all(name in gaps for name in worded):
            totals = first.str.contains(f"(?i){_TOTAL_WORD}")
            unusual |= reduce(and_, (gaps[name] for name in worded), totals)
        positions = unusual.arg_true().cast(pl.Int64)
        if positions.is_empty():
            return positions
        # Whoever starts with an id or a number of their own is a person, however little follows.
        starts = as_text(first.gather(positions))
        repeats = (first == first.shift()).gather(positions).fill_null(False)
        return positions.filter(repeats | ~starts.str.contains(_PLAIN_CODE).fill_null(False))

    def _is_total(self, row: FilledCells, around: Sequence[FilledCells]) -> bool:
        header, label = next(iter(row.items()))
        if not _is_label_with_amounts(row):
            return False
        if _only_a_total(row):
            return True
        if not (parts := _TOTAL_OF.fullmatch(label)):
            return False
        # Total Rewards is also a team. A subtotal stands where no team would, or beside its own.
        if header in self.coded or (self.identity and self.identity not in row):
            return True
        return self._is_sparse(row) and any((parts[1] or parts[2]) in r.values() for r in around)

    def _is_note(self, row: FilledCells, *, apart: bool) -> bool:
        header, text = next(iter(row.items()))
        words = text.split()
        if len(row) > 1 or len(words) == 1 or _CODE.fullmatch(text):
            return False
        capitalised = sum(word.istitle() for word in words)  # as in a long name
        is_prose = len(words) >= _SENTENCE_WORDS and 2 * capitalised <= len(words)
        return header in self.coded or ((apart or is_prose) and self.width > 2)

    def _is_heading(self, row: FilledCells, around: Sequence[FilledCells]) -> bool:
        header, label = next(iter(row.items()))
        if not (self._is_sparse(row) and _is_label_with_amounts(row)):
            return False
        if header != self.identity and self.identity in row:
            return False
        if _COUNTED.fullmatch(label):
            return header not in self.counted
        repeated = [name for other in around for name, cell in other.items() if cell == label]
        names_a_group = any(name != header for name in repeated)
        lone_words = len(row) == 1 and not _CODE.fullmatch(label) and self.width > 2
        return names_a_group or (lone_words and header in self.coded)

    def _is_units(self, row: FilledCells) -> bool:
        """No id, and only such words as EUR or (years) where people have numbers."""
        if self.identity is None or not is_blank(row.get(self.identity)):
            return False
        words = (cell for header, cell in row.items() if header not in self.coded)
        has_digits = any(map(str.isdigit, "".join(row.values())))
        return not has_digits and all(is_blank(word) or word[0] in "([" for word in words)

    def _is_child(self, row: FilledCells, *, recurs: bool) -> bool:
        """A further skill, address or line of text, under a row that says whose it is."""
        if self.identity is None or self.identity in row or self.filled[0] in row:
            return False
        nested = all("/" in header for header in row)  # as Odoo writes them: Skills/Level
        lacking = sum(name not in row for name in self.filled)
        return nested or (2 * lacking > len(self.filled) and (recurs or len(row) == 1))

    def _repeats_only_the_id(self, row: FilledCells, previous: FilledCells) -> bool:
        """A child row that says whose it is. Another snapshot would have a date or a number."""
        if self.identity not in row or row[self.identity] != previous.get(self.identity):
            return False
        usual_codes = self.coded.intersection(self.filled) - {self.identity}
        return bool(usual_codes) and usual_codes.isdisjoint(row) and self._is_sparse(row)

    def _is_sparse(self, row: FilledCells) -> bool:
        """Whether it lacks half of what people have, its first cell aside."""
        return 2 * sum(name not in row for name in self.filled) >= len(self.filled) - 1


def _cells(frame: pl.DataFrame) -> list[FilledCells]:
    texts = frame.with_columns(cs.float().fill_nan(None)).cast(pl.String)
    rows = texts.iter_rows(named=True)
    return [{name: cell for name, cell in row.items() if cell is not None} for row in rows]


def _has_gaps(column: pl.Series) -> bool:
    return column.has_nulls() or (column.dtype.is_float() and column.is_nan().any())


def _is_empty(column: pl.Series) -> pl.Series:
    return column.is_null() | column.is_nan() if column.dtype.is_float() else column.is_null()


def _mostly(pattern: re.Pattern[str], cells: Sequence[str]) -> bool:
    return len(list(filter(pattern.fullmatch, cells))) > _MOST * len(cells)


def _identifies(header: str, cells: Sequence[str]) -> bool:
    if _NAMES_A_PERSON.search(snake_case(header)):
        return True
    lettered_codes = _mostly(_CODE, cells) and cells[0][0].isalpha()
    return lettered_codes and len(set(cells)) > _MOST * len(cells)


def _only_a_total(row: FilledCells) -> bool:
    label = next(iter(row.values()), "")
    return bool(_ONLY_TOTAL.fullmatch(label)) and _is_label_with_amounts(row)


def _is_label_with_amounts(row: FilledCells) -> bool:
    label, *rest = row.values()
    worded = any(map(str.isalpha, label)) and not is_blank(label)
    return worded and all(_AMOUNT.fullmatch(cell) or is_blank(cell) for cell in rest)
