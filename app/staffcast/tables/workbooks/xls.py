"""Workbooks in the format of Excel 2003."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO

import polars as pl
import xlrd

from staffcast.errors import InputError
from staffcast.tables.cells import values_as_text
from staffcast.tables.limits import Limits
from staffcast.tables.table import DAMAGED
from staffcast.tables.workbooks.sheet import Area, Sheet, as_shown, is_id_format

_PAST_THE_CALENDAR = 2_958_466  # the day after 9999-12-31


class Xls:
    def __init__(self, content: bytes, limits: Limits) -> None:
        self._limits, self._area = limits, 0
        with _plain_errors():
            self._book = book = xlrd.open_workbook(
                file_contents=content,
                formatting_info=True,
                on_demand=True,
                ragged_rows=True,
                logfile=StringIO(),  # it would print cells
            )
            self.names: list[str] = book.sheet_names()
            formats = [book.format_map[style.format_key].format_str or "" for style in book.xf_list]
        self._id_formats = {at: code for at, code in enumerate(formats) if is_id_format(code)}
        if not self.names:
            raise InputError(DAMAGED)

    def is_visible(self, name: str) -> bool:
        return not self._load(name).visibility

    def read(self, name: str) -> Sheet:
        sheet = self._load(name)
        with _plain_errors():
            columns = {str(at): self._column(sheet, at) for at in range(sheet.ncols)}
        return Sheet(pl.DataFrame(columns), [Area(*area) for area in sheet.merged_cells])

    def _load(self, name: str) -> xlrd.sheet.Sheet:
        with _plain_errors():
            is_new = not self._book.sheet_loaded(name)
            sheet = self._book.sheet_by_name(name)
        if is_new:  # sheets stay loaded, so they add up. A text is stored once for all its cells.
            self._area += sheet.nrows * sheet.ncols
            self._limits.check_span(self._area // max(sheet.ncols, 1), sheet.ncols)
            cells = (cell for row in range(sheet.nrows) for cell in sheet.row_values(row))
            self._limits.check_unpacked(sum(len(cell) for cell in cells if type(cell) is str))
        return sheet

    def _column(self, sheet: xlrd.sheet.Sheet, at: int) -> pl.Series:
        values: list[object] = [None] * sheet.nrows
        id_rows = defaultdict(list)
        for row in range(sheet.nrows):
            if at < sheet.row_len(row):
                kind = sheet.cell_type(row, at)
                values[row] = self._value(kind, sheet.cell_value(row, at))
                if self._id_formats and kind == xlrd.XL_CELL_NUMBER:
                    id_rows[self._id_formats.get(sheet.cell_xf_index(row, at))].append(row)
        column = values_as_text(values)
        for id_format, rows in id_rows.items():
            if id_format:
                column = column.scatter(rows, as_shown(column.gather(rows), id_format))
        return column

    def _value(self, kind: int, value: float) -> object:
        if kind == xlrd.XL_CELL_DATE and 0 <= value < _PAST_THE_CALENDAR:
            return xlrd.xldate_as_datetime(value, self._book.datemode).replace(microsecond=0)
        if kind == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[int(value)]
        return bool(value) if kind == xlrd.XL_CELL_BOOLEAN else value


@contextmanager
def _plain_errors() -> Iterator[None]:
    """On a damaged file, xlrd fails with whatever error it runs into."""
    try:
        yield
    except Exception:
        raise InputError(DAMAGED) from None
