"""Writing a table a piece at a time. The file appears whole or not at all."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from staffcast.errors import InputError
from staffcast.tables.limits import SHEET_ROWS

_FORMULA = r"^[=+\-@\t\r]"
_NUMBER = r"^[-+]?[0-9][0-9.,]*%?$"


def write_table(pieces: Iterable[pl.DataFrame], path: Path) -> None:
    """Write one or more pieces, in the format that the path's ending names."""
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise InputError(f"The name of {path} must end in one of {', '.join(_WRITERS)}.")
    target = path.resolve()
    if not target.parent.is_dir() or (target.exists() and not target.is_file()):
        raise InputError(f"{path} must be a file in a folder that exists.")
    with TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as folder:
        draft = Path(folder, "draft")
        write(pieces, draft)
        if target.exists():
            shutil.copymode(target, draft)  # a private file stays private
        draft.replace(target)


def _write_csv(pieces: Iterable[pl.DataFrame], path: Path) -> None:
    with path.open("wb") as file:
        for at, piece in enumerate(pieces):
            inert = pl.DataFrame([_inert(column) for column in piece])
            if first := at == 0:
                inert.columns = _inert(pl.Series(piece.columns)).to_list()
            # The byte-order mark is what tells Excel that the text is UTF-8.
            inert.write_csv(file, include_header=first, include_bom=first, float_scientific=False)


def _inert(column: pl.Series) -> pl.Series:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if column.dtype != pl.String or not (risky := column.str.contains(_FORMULA)).any():
        return column
    return ("'" + column).zip_with(risky & ~column.str.contains(_NUMBER), column).alias(column.name)


def _write_xlsx(pieces: Iterable[pl.DataFrame], path: Path) -> None:
    from xlsxwriter import Workbook

    with Workbook(path, {"constant_memory": True, "tmpdir": path.parent}) as book:
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, type(sheet).write_string)  # never a formula or a link
        sheet.freeze_panes(1, 0)
        written = 1
        for piece in pieces:
            if written == 1:
                sheet.write_row(0, 0, piece.columns, book.add_format({"bold": True}))
            if written + piece.height > SHEET_ROWS:
                raise InputError(f"A sheet holds {SHEET_ROWS:,} rows. Write .csv or .parquet.")
            for number, row in enumerate(piece.iter_rows(), written):
                for column, cell in enumerate(row):
                    sheet.write(number, column, cell)
            written += piece.height


def _write_parquet(pieces: Iterable[pl.DataFrame], path: Path) -> None:
    parts = []
    for at, piece in enumerate(pieces):
        parts.append(path.with_name(f"part-{at}"))
        piece.write_parquet(parts[-1], compression="lz4", statistics=False)
    pl.scan_parquet(parts, glob=False).sink_parquet(path)


_WRITERS = {".csv": _write_csv, ".xlsx": _write_xlsx, ".parquet": _write_parquet}
