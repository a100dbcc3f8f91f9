"""One pass over a workbook's XML, before fastexcel opens it.

fastexcel makes room for every cell between a sheet's first and last, and ends the whole process if
it cannot. A tiny file with one stray cell in the far corner would do that. It also reads an error
cell as an empty one, and tells nothing of number formats and merged cells.
"""

import math
import re
import string
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from zipfile import ZipFile, ZipInfo

import polars as pl

from staffcast.errors import TooLargeError
from staffcast.tables.limits import MEGABYTE, Limits
from staffcast.tables.workbooks.sheet import Area

_MOST_CELLS = 100_000_000  # for any workbook, as it is read whole
_MOST_MERGED = 500_000

# Cells that only carry formatting close themselves, and take no room.
_FILLED_CELL = r"<(?:\w+:)?c(?:\s[^<>]*[^/<>])?>"
_ROW = r"<(?:\w+:)?row(?:\s[^<>]*)?>"
_ANY_CELL = r"<(?:\w+:)?c[\s/>]"
_ADDRESS = r"""\sr\s*=\s*["']([A-Za-z]{0,9}[0-9]{1,18})"""
_USUAL_START, _LONGEST_ADDRESS = '<c r="', 18
_ERROR_CELL = r'<(?:\w+:)?c\s[^<>]*t="e"[^<>]*>(?:\s*<[^<>v]*f[^<>]*>[^<>]*)*\s*<(?:\w+:)?v>#[^<>]*'
_SHARED_TEXT = r"(?s)<(?:\w+:)?si(?:/>|>.*?</(?:\w+:)?si>)"
_SHARED_CELL = r"""\st=["']s["'][^<>]*>\s*<(?:\w+:)?v>[0-9]{1,9}"""
_MERGED = re.compile(r'mergeCell\s+ref="([A-Z]{1,3})([1-9]\d{0,6}):([A-Z]{1,3})(\d{1,7})"')
_MARKED = pl.Schema({"row": pl.Int64, "column": pl.Int64, "mark": pl.String})


@dataclass
class Scan:
    """What has been seen of one sheet so far."""

    merged: list[Area] = field(default_factory=list)
    _marked: list[pl.DataFrame] = field(default_factory=lambda: [_MARKED.to_frame()])
    _last_row: int = 0
    _last_column: int = 0
    # A cell with no address follows the one before it.
    _rows_counted: int = 0
    _longest_row: int = 0
    _open_row: int = 0

    @property
    def span(self) -> tuple[int, int]:
        return max(self._last_row, self._rows_counted), self._last_column + self._longest_row

    def marked_cells(self) -> pl.DataFrame:
        """Cells by position, marked with their error, such as #REF!, or with their id style."""
        return pl.concat(self._marked).drop_nulls()

    def add(self, xml: str, id_styles: Sequence[str]) -> None:
        cells = _all(xml, _FILLED_CELL)
        rows, columns = _places(cells)
        self._last_row = max(self._last_row, _largest(rows))
        self._last_column = max(self._last_column, _largest(columns))
        if columns.has_nulls():
            self._count_unaddressed(xml)
        if id_styles:
            styles = cells.str.extract(r'\ss="(\d+)"')
            is_id = styles.is_in(id_styles) & ~cells.str.contains(r'\st="[^n]')
            self._mark(cells.filter(is_id), styles.filter(is_id))
        if 't="e"' in xml:
            errors = _all(xml, _ERROR_CELL)
            self._mark(errors, errors.str.extract(r"(#[^<>]*)$"))
        if "mergeCell" in xml:
            for left, top, right, bottom in _MERGED.findall(xml):
                self.merged.append(
                    Area(int(top) - 1, int(bottom), _number(left) - 1, _number(right))
                )

    def _mark(self, cells: pl.Series, marks: pl.Series) -> None:
        rows, columns = _places(cells)
        self._marked.append(pl.DataFrame([rows - 1, columns - 1, marks], _MARKED))

    def _count_unaddressed(self, xml: str) -> None:
        starts = _all(xml, _ROW)
        self._rows_counted += len(starts)
        self._last_row = max(self._last_row, _largest(_places(starts)[0]))
        lengths = pl.Series(xml.split("row>")).str.count_matches(_ANY_CELL).to_list()
        lengths[0] += self._open_row
        self._longest_row, self._open_row = max(self._longest_row, *lengths), lengths[-1]


def scan_parts(archive: ZipFile, id_styles: Sequence[str], limits: Limits) -> dict[str, Scan]:
    """Refuse what is past the limits. Scans are by lower-case file name, without the folder."""
    limits = replace(limits, cells=min(limits.cells, _MOST_CELLS))
    limits.check_unpacked(sum(part.file_size for part in archive.infolist()))
    lengths = _shared_text_lengths(archive) if limits.unpacked_bytes < math.inf else pl.Series()
    scans: dict[str, Scan] = defaultdict(Scan)
    text_bytes = merged = 0
    for part in archive.infolist():
        scan = scans[PurePosixPath(part.filename).name.lower()]
        merged -= len(scan.merged)
        for xml in _stretches(archive, part):
            scan.add(xml, id_styles)
            limits.check_span(*scan.span)
            if merged + len(scan.merged) > _MOST_MERGED:
                raise TooLargeError("The workbook has too many merged cells. Save it as CSV.")
            if len(lengths):  # a text is stored once, and copied into every cell that shows it
                used = _all(xml, _SHARED_CELL).str.extract("([0-9]+)$").cast(pl.UInt32)
                text_bytes += int(lengths.gather(used.filter(used < len(lengths))).sum())
                limits.check_unpacked(text_bytes)
        merged += len(scan.merged)
    return scans


def _stretches(archive: ZipFile, part: ZipInfo) -> Iterator[str]:
    """A part's XML, cut before a cell where there is one, and otherwise between tags."""
    with archive.open(part) as file:
        xml = b""
        while more := file.read(MEGABYTE):
            xml += more
            last_cell = max(xml.rfind(b"<c "), xml.rfind(b":c "))
            cut = max(0, xml.rfind(b"<", 0, last_cell + 1 if last_cell > 0 else None))
            yield xml[:cut].decode(errors="replace")
            xml = xml[cut:]
        yield xml.decode(errors="replace")


def _shared_text_lengths(archive: ZipFile) -> pl.Series:
    stores = [part for part in archive.infolist() if "sharedstrings" in part.filename.lower()]
    xml = b"".join(map(archive.read, stores)).decode(errors="replace")
    return _all(xml, _SHARED_TEXT).str.len_bytes().cast(pl.Int64)


def _places(tags: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Each tag's row and column, from 1, or null where it does not say."""
    if tags.str.starts_with(_USUAL_START).all():  # much faster than a pattern
        starts = tags.str.slice(len(_USUAL_START), _LONGEST_ADDRESS)
        addresses = starts.str.split_exact('"', 0).struct[0]
    else:
        addresses = tags.str.extract(_ADDRESS)
    letters = addresses.str.strip_chars_end(string.digits)
    numbers = {each: _number(each) for each in letters.drop_nulls().unique() if each}
    rows = addresses.str.strip_chars_start(string.ascii_letters).cast(pl.Int64)
    return rows, letters.replace_strict(numbers, default=None, return_dtype=pl.Int64)


def _all(xml: str, pattern: str) -> pl.Series:
    return pl.Series([xml]).str.extract_all(pattern).explode(empty_as_null=False)


def _largest(numbers: pl.Series) -> int:
    return numbers.to_frame().max().item() or 0


def _number(letters: str) -> int:
    """A is 1, Z is 26 and AA is 27."""
    return sum((ord(c) - ord("@")) * 26**at for at, c in enumerate(reversed(letters.upper())))
