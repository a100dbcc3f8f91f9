"""Choosing a workbook's sheet, and finding the table on it."""

from collections.abc import Iterator
from dataclasses import replace

from staffcast.errors import Choice, InputError
from staffcast.tables.cells import text_bytes
from staffcast.tables.layout import OPENING_ROWS, find_header, without_fillers
from staffcast.tables.limits import Limits
from staffcast.tables.table import Table, numbered
from staffcast.tables.workbooks.dates import with_plain_dates
from staffcast.tables.workbooks.sheet import Sheet, Workbook

XLSX, XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def open_workbook(content: bytes, limits: Limits) -> Workbook:
    if content.startswith(XLS):
        from staffcast.tables.workbooks.xls import Xls

        return Xls(content, limits)
    from staffcast.tables.workbooks.xlsx import Xlsx

    return Xlsx(content, limits)


def tables_in(book: Workbook) -> Iterator[tuple[str, Sheet]]:
    """The visible sheets that could be a table. A cover or a column of notes could not."""
    sheets = ((name, book.read(name)) for name in book.names if book.is_visible(name))
    return ((name, sheet) for name, sheet in sheets if min(sheet.grid.shape) > 1)


def read_workbook(book: Workbook, name: str | None, limits: Limits) -> Table:
    sheet = _named_sheet(book, name) if name else _only_table(book)
    grid = sheet.unmerged()
    limits.check_unpacked(text_bytes(grid))
    opening = grid.head(OPENING_ROWS).rows()
    header = find_header(opening)
    # Where headings are merged down over two rows, the lower row has every name.
    bottom = max((area.bottom for area in sheet.merged if area.top == header.first), default=0)
    if header.end < bottom < len(opening):
        header = header._replace(end=bottom, cells=opening[bottom - 1])
    grid.columns = header.names
    table = without_fillers(numbered(grid.slice(header.end), header.end + 1), header.cells)
    frame, notes = with_plain_dates(table.frame)
    return replace(table, frame=frame, notes=header.notes + notes)


def _sheets(book: Workbook) -> Choice:
    return Choice("sheet", [name for name in book.names if book.is_visible(name)])


def _named_sheet(book: Workbook, wanted: str) -> Sheet:
    for name in book.names:
        if name.strip().casefold() == wanted.strip().casefold():
            return book.read(name)
    raise InputError(
        f"The workbook has no such sheet. It has: {', '.join(book.names)}.", choice=_sheets(book)
    )


def _only_table(book: Workbook) -> Sheet:
    tables = (sheet for _, sheet in tables_in(book))
    first, second = next(tables, None), next(tables, None)
    if second:
        raise InputError(
            f"The workbook has several tables. Its sheets are: {', '.join(book.names)}. "
            "Choose one with --sheet (in a request, ?sheet=).",
            choice=_sheets(book),
        )
    return first or book.read(book.names[0])
