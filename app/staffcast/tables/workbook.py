"""Excel workbooks, new and old."""

from collections.abc import Iterator

import fastexcel
import polars as pl

from staffcast.errors import InputError
from staffcast.tables.cells import THREE_DECIMALS, as_text, unambiguous, unpadded
from staffcast.tables.layout import OPENING_ROWS, column_names, find_header_row, without_fillers
from staffcast.tables.table import DAMAGED, Table, numbered

_NINE_DECIMALS = r"^-?\d+\.\d{9}$"
_MIDNIGHT = r"^(\d{4}-\d\d-\d\d) 00:00:00$"


def read_workbook(content: bytes, sheet: str | None) -> Iterator[Table]:
    book = fastexcel.read_excel(content)
    if not book.sheet_names:
        raise InputError(DAMAGED)
    chosen = _named_sheet(book, sheet) if sheet else _only_table(book)
    grid = _cells(book, chosen)
    at = find_header_row(grid.head(OPENING_ROWS).rows())
    header = grid.row(at)
    grid.columns = column_names(header)
    yield without_fillers(numbered(grid.slice(at + 1), at + 2), header)


def table_names(content: bytes) -> list[str]:
    return [sheet.name for sheet in _tables(fastexcel.read_excel(content))]


def _load(
    book: fastexcel.ExcelReader, name: str, dtypes: fastexcel.DType | fastexcel.DTypeMap = "string"
) -> fastexcel.ExcelSheet:
    return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtypes)


def _named_sheet(book: fastexcel.ExcelReader, wanted: str) -> fastexcel.ExcelSheet:
    for name in book.sheet_names:
        if name.strip().casefold() == wanted.strip().casefold():
            return _load(book, name)
    raise InputError(f"The workbook has no such sheet. It has: {', '.join(book.sheet_names)}.")


def _tables(book: fastexcel.ExcelReader) -> Iterator[fastexcel.ExcelSheet]:
    """The visible sheets that could be a table. A cover or a column of notes could not."""
    sheets = (_load(book, name) for name in book.sheet_names)
    return (s for s in sheets if s.visible == "visible" and min(s.height, s.width) > 1)


def _only_table(book: fastexcel.ExcelReader) -> fastexcel.ExcelSheet:
    tables = _tables(book)
    first, second = next(tables, None), next(tables, None)
    if second:
        raise InputError(
            f"The workbook has several tables. Its sheets are: {', '.join(book.sheet_names)}. "
            "Choose one with --sheet (in a request, ?sheet=)."
        )
    return first or _load(book, book.sheet_names[0])


def _cells(book: fastexcel.ExcelReader, sheet: fastexcel.ExcelSheet) -> pl.DataFrame:
    grid = sheet.to_polars()
    if grid.is_empty():
        return grid
    grid = grid.select(unpadded(pl.all().str.replace(_MIDNIGHT, "$1")))
    rounded = [column for column in grid if column.str.contains(_NINE_DECIMALS).any()]
    doubtful = [column for column in grid if column.str.contains(THREE_DECIMALS).any()]
    if not rounded and not doubtful:
        return grid
    # Text loses two things, which a second reading gives back: a number's digits past the ninth,
    # and that it was a number at all. Only such a cell, and no text, can be read as a boolean.
    dtypes: fastexcel.DTypeMap = {column.name: "boolean" for column in doubtful}
    dtypes.update({column.name: "float" for column in rounded})
    typed = _load(book, sheet.name, dtypes).to_polars()
    return grid.with_columns(_restored(grid[str(name)], typed[str(name)]) for name in dtypes)


def _restored(text: pl.Series, typed: pl.Series) -> pl.Series:
    if typed.dtype == pl.Boolean:
        return unambiguous(text).zip_with(typed.is_not_null(), text)
    return as_text(typed).zip_with(typed.is_not_null() & (typed.floor() != typed), text)
