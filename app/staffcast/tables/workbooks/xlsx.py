"""Workbooks in today's format. fastexcel reads the values, and a scan finds what it leaves out."""

import zlib
from io import BytesIO
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

import fastexcel
import polars as pl

from staffcast.errors import InputError, TooLargeError
from staffcast.tables.cells import THREE_DECIMALS, as_text, unambiguous, unpadded
from staffcast.tables.limits import MEGABYTE, Limits
from staffcast.tables.table import DAMAGED
from staffcast.tables.workbooks.sheet import Sheet, as_shown, is_id_format
from staffcast.tables.workbooks.xlsx_scan import Scan, scan_parts

_NINE_DECIMALS = r"^-?\d+\.\d{9}$"
_LARGEST_INDEX = 16 * MEGABYTE  # a list of sheets or styles
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError, LookupError),
    *(ElementTree.ParseError, fastexcel.FastExcelError),
)


class Xlsx:
    def __init__(self, content: bytes, limits: Limits) -> None:
        try:
            with ZipFile(BytesIO(content)) as archive:
                if "xl/workbook.xml" not in map(str.lower, archive.namelist()):
                    raise InputError(
                        "The file is an archive, but no workbook. Save it as xlsx or CSV."
                    )
                self._id_formats = _id_formats(archive)
                scans = scan_parts(archive, list(self._id_formats), limits)
                self._scans = {name: scans[file] for name, file in _sheet_files(archive).items()}
            self._book = fastexcel.read_excel(content)
        except _DAMAGE:
            raise InputError(DAMAGED) from None
        self.names = self._book.sheet_names
        self._loaded: fastexcel.ExcelSheet | None = None
        if not self.names:
            raise InputError(DAMAGED)

    def is_visible(self, name: str) -> bool:
        return self._as_text(name).visible == "visible"

    def read(self, name: str) -> Sheet:
        sheet, scan = self._as_text(name), self._scans.get(name, Scan())
        if not sheet.height or not sheet.width:
            return Sheet(pl.DataFrame(), [])
        grid = self._exact(name, sheet.to_polars().select(unpadded(pl.all())))
        margin = sheet.available_columns()[0].absolute_index  # empty columns on the left
        for (column, mark), cells in scan.marked_cells().group_by("column", "mark"):
            texts, rows = grid.to_series(column - margin), cells["row"]
            id_format = self._id_formats.get(mark)
            shown = as_shown(texts.gather(rows), id_format) if id_format else mark
            grid = grid.with_columns(texts.scatter(rows, shown))
        merged = [a._replace(left=a.left - margin, right=a.right - margin) for a in scan.merged]
        return Sheet(grid, merged)

    def _as_text(self, name: str) -> fastexcel.ExcelSheet:
        if self._loaded is None or self._loaded.name != name:
            self._loaded = self._load(name, "string")
        return self._loaded

    def _load(
        self, name: str, dtypes: fastexcel.DType | fastexcel.DTypeMap
    ) -> fastexcel.ExcelSheet:
        return self._book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtypes)

    def _exact(self, name: str, grid: pl.DataFrame) -> pl.DataFrame:
        rounded = [column for column in grid if column.str.contains(_NINE_DECIMALS).any()]
        doubtful = [column for column in grid if column.str.contains(THREE_DECIMALS).any()]
        if not rounded and not doubtful:
            return grid
        # Text loses two things, which a second reading gives back: a number's digits past the
        # ninth, and that it was a number at all. Only a number, and no text, reads as a boolean.
        dtypes: fastexcel.DTypeMap = {column.name: "boolean" for column in doubtful}
        dtypes.update({column.name: "float" for column in rounded})
        typed = self._load(name, dtypes).to_polars()
        return grid.with_columns(_restored(grid[str(key)], typed[str(key)]) for key in dtypes)


def _restored(text: pl.Series, typed: pl.Series) -> pl.Series:
    if typed.dtype == pl.Boolean:
        return unambiguous(text).zip_with(typed.is_not_null(), text)
    return as_text(typed).zip_with(typed.is_not_null() & (typed.floor() != typed), text)


def _sheet_files(archive: ZipFile) -> dict[str, str]:
    """The lower-case name of each sheet's file, without its folder."""
    links = _elements(archive, "xl/_rels/workbook.xml.rels", "{*}Relationship")
    files = {link["Id"]: PurePosixPath(link["Target"]).name.lower() for link in links}
    sheets = _elements(archive, "xl/workbook.xml", "{*}sheets/{*}sheet")
    return {sheet["name"]: files[sheet["id"]] for sheet in sheets if sheet.get("id")}


def _id_formats(archive: ZipFile) -> dict[str, str]:
    """The number formats that show ids, by the number of a style that uses one."""
    formats = _elements(archive, "xl/styles.xml", "{*}numFmts/{*}numFmt")
    codes = {f["numFmtId"]: f["formatCode"] for f in formats if is_id_format(f["formatCode"])}
    styles = _elements(archive, "xl/styles.xml", "{*}cellXfs/{*}xf") if codes else []
    used = (codes.get(style.get("numFmtId", "")) for style in styles)
    return {str(number): code for number, code in enumerate(used) if code}


def _elements(archive: ZipFile, name: str, path: str) -> list[dict[str, str]]:
    """The attributes of the elements at a path in a part, without their namespaces."""
    part = next((part for part in archive.infolist() if part.filename.lower() == name), None)
    if part is None:
        return []
    if part.file_size > _LARGEST_INDEX:
        raise TooLargeError("The workbook has too many sheets or styles. Save the table as CSV.")
    found = ElementTree.fromstring(archive.read(part)).iterfind(path)
    return [{key.rpartition("}")[2]: value for key, value in each.items()} for each in found]
