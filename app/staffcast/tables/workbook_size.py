"""Measuring a workbook before it is opened.

The workbook library makes room for every cell between a sheet's first and last, and ends the whole
process if it cannot. A tiny file with one stray cell in the far corner would do that.
"""

import re
import struct
import zlib
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from zipfile import BadZipFile, ZipFile, ZipInfo

import polars as pl

from staffcast.errors import InputError
from staffcast.tables.limits import MEGABYTE, Limits
from staffcast.tables.table import DAMAGED

_MOST_CELLS = 100_000_000  # for any workbook, as it is read whole
_STRETCH = MEGABYTE
_UNZIP_ERRORS = (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)

# Cells that only carry formatting close themselves, and take no room.
_FILLED_CELL = r"<(?:\w+:)?c(?:\s[^<>]*[^/<>])?>"
_ROW = r"<(?:\w+:)?row(?:\s[^<>]*)?>"
_ANY_CELL = r"<(?:\w+:)?c[\s/>]"
_LETTERS = r"""\sr\s*=\s*["']([A-Za-z]{1,9})"""
_DIGITS = r"""\sr\s*=\s*["'][A-Za-z]*([0-9]{1,18})"""
_SHARED_TEXT = r"(?s)<(?:\w+:)?si(?:/>|>.*?</(?:\w+:)?si>)"
_SHARED_CELL = r"""\st=["']s["'][^<>]*>\s*<(?:\w+:)?v>[0-9]{1,9}"""
_XLS_DIMENSIONS = re.compile(rb"\x00\x02\x0e\x00(.{12})\x00\x00", re.DOTALL)


def check_xls(content: bytes, limits: Limits) -> None:
    """Every sheet of an old workbook is opened at once, so their areas add up."""
    spans = [struct.unpack("<IIHH", found) for found in _XLS_DIMENSIONS.findall(content)]
    sheets = [(rows, columns) for _, rows, _, columns in spans if rows <= 2**16 and columns <= 256]
    widest = max((columns for _, columns in sheets), default=0) or 1
    limits.check_span(sum(rows * columns for rows, columns in sheets) // widest, widest)


def check_xlsx(content: bytes, limits: Limits) -> None:
    limits = replace(limits, cells=min(limits.cells, _MOST_CELLS))
    try:
        with ZipFile(BytesIO(content)) as archive:
            if "xl/workbook.xml" not in map(str.lower, archive.namelist()):
                raise InputError("The file is an archive, but no workbook. Save it as xlsx or CSV.")
            parts = archive.infolist()
            limits.check_unpacked(sum(part.file_size for part in parts))
            for part in parts:
                for rows, columns in _spans(_stretches(archive, part)):
                    limits.check_span(rows, columns)
            if limits.unpacked_bytes < float("inf"):
                limits.check_unpacked(_shared_text_bytes(archive))
    except _UNZIP_ERRORS:
        raise InputError(DAMAGED) from None


def _stretches(archive: ZipFile, part: ZipInfo) -> Iterator[pl.Series]:
    """A part's XML, cut between tags."""
    with archive.open(part) as file:
        rest = b""
        while more := file.read(_STRETCH):
            whole, start, end = (rest + more).rpartition(b"<")
            rest = start + end
            yield pl.Series([whole.decode(errors="replace")])


def _spans(stretches: Iterator[pl.Series]) -> Iterator[tuple[int, int]]:
    """The last row and the last column that hold anything, as far as has been read."""
    rows = columns = row_count = longest_row = open_row = 0
    for xml in stretches:
        cells = _all(xml, _FILLED_CELL)
        letters = cells.str.extract(_LETTERS)
        rows = max(rows, _largest(cells.str.extract(_DIGITS)))
        columns = max([columns, *map(_column_number, letters.drop_nulls().unique())])
        if letters.has_nulls():  # a cell with no address follows the one before it
            starts = _all(xml, _ROW)
            row_count += len(starts)
            rows = max(rows, row_count, _largest(starts.str.extract(_DIGITS)))
            each_row = xml.str.split("row>").explode(empty_as_null=False)
            lengths = each_row.str.count_matches(_ANY_CELL).to_list()
            lengths[0] += open_row
            longest_row, open_row = max(longest_row, *lengths), lengths[-1]
        yield rows, columns + longest_row


def _shared_text_bytes(archive: ZipFile) -> int:
    """A text is stored once, and copied into every cell that shows it."""
    stores = [part for part in archive.infolist() if "sharedstrings" in part.filename.lower()]
    texts = pl.Series([b"".join(map(archive.read, stores)).decode(errors="replace")])
    lengths = _all(texts, _SHARED_TEXT).str.len_bytes().cast(pl.Int64)
    total = 0
    for part in archive.infolist():
        for xml in _stretches(archive, part):
            used = _all(xml, _SHARED_CELL).str.extract("([0-9]+)$").cast(pl.UInt32)
            total += int(lengths.gather(used.filter(used < len(lengths))).sum())
    return total


def _all(xml: pl.Series, pattern: str) -> pl.Series:
    return xml.str.extract_all(pattern).explode(empty_as_null=False)


def _largest(numbers: pl.Series) -> int:
    return numbers.cast(pl.Int64).to_frame().max().item() or 0


def _column_number(letters: str) -> int:
    """A is 1, Z is 26 and AA is 27."""
    return sum((ord(c) - ord("@")) * 26**at for at, c in enumerate(reversed(letters.upper())))
