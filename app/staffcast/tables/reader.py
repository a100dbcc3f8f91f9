"""The one reader of table files. The content tells the format, whatever the file is called."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, TextIO

import polars as pl
from fastexcel import FastExcelError

from staffcast.errors import InputError
from staffcast.tables.cells import blanked
from staffcast.tables.delimited import read_delimited
from staffcast.tables.json_lines import read_json
from staffcast.tables.layout import unnamed, with_asides
from staffcast.tables.limits import FILE_LIMITS, UPLOAD_LIMITS, Limits
from staffcast.tables.parquet import PARQUET, read_parquet
from staffcast.tables.table import DAMAGED, Table
from staffcast.tables.text import UNDECODABLE, USUAL_ENCODINGS, check_encoding, open_text
from staffcast.tables.workbooks.reader import XLS, XLSX, open_workbook, read_workbook, tables_in

_OTHER_FILES = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b")
_MARKUP = re.compile(r"<[a-z!?]|MIME-Version:|From: <Saved by", re.IGNORECASE)
_JSON = re.compile(r"(?:(?://|#|```).*\n)*[\[\s]*\{")  # a comment is then a faulty line
_NOT_A_TABLE = (
    "The file is not a table that Staffcast reads. Save it as CSV, Excel, Parquet or JSON Lines."
)
_DAMAGE = (FastExcelError, pl.exceptions.PolarsError, pl.exceptions.PanicException)


def read_table(
    source: Path | bytes,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    blanks: Sequence[str] = (),
    limits: Limits | None = None,
    keep_faults: bool = False,
    typed: bool = False,
) -> Table:
    """A whole table. Bytes are an upload, and are held to the limits on uploads.

    A row whose cells cannot be matched to the headers is an error, unless `keep_faults`.
    """
    pieces = list(
        read_pieces(
            source, sheet=sheet, encoding=encoding, blanks=blanks, limits=limits, typed=typed
        )
    )
    frame = pl.concat(piece.frame for piece in pieces)
    numbers = pl.concat(piece.row_numbers for piece in pieces)
    faults = {p.row_numbers[at]: why for p in pieces for at, why in p.faults_by_position().items()}
    if faults and not keep_faults:
        number = min(faults)
        others = f" ({len(faults):,} rows are like this)" if len(faults) > 1 else ""
        raise InputError(f"Row {number} {faults[number]}{others}.")
    kept = [c for at, c in enumerate(frame) if c.name != unnamed(at) or c.count()]
    asides = {number: why for piece in pieces for number, why in piece.asides.items()}
    return Table(pl.DataFrame(kept), numbers, faults, asides, pieces[0].notes)


def read_pieces(
    source: Path | bytes,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    blanks: Sequence[str] = (),
    limits: Limits | None = None,
    typed: bool = False,
) -> Iterator[Table]:
    """A table as one or more pieces with the same columns, in memory that does not grow.

    `encoding` is that of a text file which is not Unicode. A cell that is one of the `blanks`,
    in any letter case, is empty. With `typed`, Parquet's numbers, dates and flags keep their types.
    """
    if encoding is not None:
        check_encoding(encoding)
    limits = limits or _usual_limits(source)
    rows = 0
    with _opened(source) as file:
        for piece in with_asides(_pieces(file, sheet, encoding, limits, typed)):
            rows += piece.frame.height
            limits.check_shape(rows, piece.frame.width)
            yield replace(piece, frame=blanked(piece.frame, blanks))


def sheet_names(source: Path | bytes) -> list[str]:
    """The visible sheets that hold a table. What is no workbook has none."""
    with _opened(source) as file:
        signature = file.read(4)
        if signature not in (XLSX, XLS):
            return []
        book = open_workbook(signature + file.read(), _usual_limits(source))
        return [name for name, _ in tables_in(book)]


def _usual_limits(source: Path | bytes) -> Limits:
    return UPLOAD_LIMITS if isinstance(source, bytes) else FILE_LIMITS


@contextmanager
def _opened(source: Path | bytes) -> Iterator[BinaryIO]:
    with BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
        if not file.seekable():
            raise InputError("A table cannot be read from a pipe. Save it as a file first.")
        try:
            yield file
        # The libraries' own messages quote cells.
        except UnicodeError:
            raise InputError(UNDECODABLE, choice=USUAL_ENCODINGS) from None
        except _DAMAGE:
            raise InputError(DAMAGED) from None


def _pieces(
    file: BinaryIO, sheet: str | None, encoding: str | None, limits: Limits, typed: bool
) -> Iterator[Table]:
    signature = file.read(4)
    file.seek(0)
    if signature in (XLSX, XLS):
        yield read_workbook(open_workbook(file.read(), limits), sheet, limits)
    elif signature == PARQUET:
        yield from read_parquet(file, limits, typed=typed)
    elif signature.startswith(_OTHER_FILES):
        raise InputError(_NOT_A_TABLE)
    else:
        with open_text(file, encoding) as text:
            yield from _text_pieces(text, limits)


def _text_pieces(text: TextIO, limits: Limits) -> Iterator[Table]:
    start = text.read(1000).lstrip()
    text.seek(0)
    if "\0" in start.partition("\n")[0]:
        raise InputError(_NOT_A_TABLE)
    if _MARKUP.match(start):
        what = "an XML spreadsheet" if "office:spreadsheet" in start else "a web page or XML"
        raise InputError(
            f"The file is {what}, whatever its name says, and not a table that Staffcast reads. "
            "Open it in a spreadsheet program, and save it as xlsx or CSV."
        )
    return read_json(text, limits) if _JSON.match(start) else read_delimited(text, limits)
