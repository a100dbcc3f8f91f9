"""A table as a sheet that is ready to read: fitted columns, and a frozen header with filters."""

from collections.abc import Callable, Collection, Iterable, Mapping
from io import BytesIO
from pathlib import Path

import polars as pl
import polars.selectors as cs
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from staffcast.errors import InputError
from staffcast.tables.limits import SHEET_ROWS

_TEXT, _DATE = "@", "yyyy-mm-dd"
_HEADING = {"bold": True, "bottom": 1, "bg_color": "#F2F2F2"}
_NARROWEST, _WIDEST, _FILTER_BUTTON = 11, 60, 4  # characters
_LINE_CHARACTERS, _LINE_POINTS = 56, 15  # of wrapped text in the widest column
_MOST_LINES = 27  # that a row can be tall
_LARGEST_EXACT = 10**15  # a spreadsheet keeps 15 digits


def as_workbook(
    pieces: Iterable[pl.DataFrame],
    formats: Mapping[str, str],
    scratch: Path,
    *,
    wrapped: Collection[str] = (),
    about: Mapping[str, str] | None = None,
) -> bytes:
    """`wrapped` columns hold sentences. `about` goes on a second sheet, a topic to a row."""
    content = BytesIO()
    with Workbook(content, {"constant_memory": True, "tmpdir": scratch}) as book:
        sheet, written = book.add_worksheet(), 0
        for piece in map(_for_a_sheet, pieces):
            if not written:
                _start(book, sheet, piece, formats, wrapped)
                written = 1
            if written + piece.height > SHEET_ROWS:
                raise InputError(f"A sheet holds {SHEET_ROWS:,} rows. Write .csv or .parquet.")
            writers = [_writer(sheet, column.dtype) for column in piece]
            heights = _heights(piece.select(wrapped))
            for number, row in enumerate(piece.iter_rows(), written):
                if heights:
                    sheet.set_row(number, heights[number - written])
                for at, cell in enumerate(row):
                    if cell is not None:
                        writers[at](number, at, cell)
            written += piece.height
            sheet.autofilter(0, 0, written - 1, piece.width - 1)
        if about:
            _add_about(book, about)
    return content.getvalue()


def _for_a_sheet(piece: pl.DataFrame) -> pl.DataFrame:
    """Only what a cell can hold exactly. The rest becomes text, or for NaN an empty cell."""
    sizes = piece.select(cs.integer().cast(pl.Float64).abs())
    long = [column.name for column in sizes if (column >= _LARGEST_EXACT).any()]
    plain = cs.numeric() | cs.boolean() | cs.date()
    return piece.with_columns(
        (~plain | cs.by_name(long)).cast(pl.String),
        pl.when(cs.float().is_finite()).then(cs.float()).name.keep(),
    )


def _start(
    book: Workbook,
    sheet: Worksheet,
    piece: pl.DataFrame,
    formats: Mapping[str, str],
    wrapped: Collection[str],
) -> None:
    left = book.add_format({**_HEADING, "align": "left", "indent": 1})
    centred = book.add_format({**_HEADING, "align": "center"})
    for at, column in enumerate(piece):
        longest, shown_as = 0, formats.get(column.name, "General")
        if column.dtype == pl.String:  # formatted as text, 007 survives an edit too
            longest, shown_as = max(map(len, column.drop_nulls().head(1000)), default=0), _TEXT
        elif column.dtype == pl.Date:
            shown_as = _DATE
        width = max(_NARROWEST, longest + 2, len(column.name) + _FILTER_BUTTON)
        style = {"num_format": shown_as, "text_wrap": column.name in wrapped, "valign": "top"}
        if column.dtype == pl.String:  # clear of a number to its left
            style |= {"align": "left", "indent": 1}
        sheet.set_column(at, at, min(width, _WIDEST), book.add_format(style))
        sheet.write_string(0, at, column.name, left if column.dtype == pl.String else centred)
    sheet.freeze_panes(1, 0)


def _add_about(book: Workbook, about: Mapping[str, str]) -> None:
    sheet = book.add_worksheet("About")
    width = max(map(len, about)) + 2
    sheet.set_column(0, 0, width, book.add_format({"bold": True, "valign": "top"}))
    sheet.set_column(1, 1, _WIDEST, book.add_format({"text_wrap": True, "valign": "top"}))
    heights = _heights(pl.DataFrame({"text": list(about.values())}))
    for row, (topic, text) in enumerate(about.items()):
        sheet.set_row(row, heights[row] + _LINE_POINTS / 2)
        sheet.write_string(row, 0, topic)
        sheet.write_string(row, 1, text)


def _heights(sentences: pl.DataFrame) -> list[float]:
    """In points. Not every spreadsheet fits a row to its wrapped text when it opens a file."""
    if not sentences.width:
        return []
    longest = pl.max_horizontal(pl.all().str.len_chars()).fill_null(0)
    lines = (longest / _LINE_CHARACTERS).ceil().clip(1, _MOST_LINES)
    return sentences.select(lines * _LINE_POINTS).to_series().to_list()


def _writer(sheet: Worksheet, dtype: pl.DataType) -> Callable[[int, int, object], object]:
    """Chosen by type, so that no text is ever taken for a formula, a link or a number."""
    write: Callable[[int, int, object], object] = sheet.write_number
    if dtype == pl.String:
        write = sheet.write_string
    elif dtype == pl.Boolean:
        write = sheet.write_boolean
    elif dtype == pl.Date:
        write = sheet.write_datetime
    return write
