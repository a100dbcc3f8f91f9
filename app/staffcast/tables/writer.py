"""Writing a table a piece at a time. The file appears whole or not at all, for its owner only."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from staffcast.drafts import drafted
from staffcast.errors import InputError

_ENDINGS = (".csv", ".xlsx", ".parquet")
_FORMULA = r"^[=+\-@\t\r]"
_NUMBER = r"^[-+]?[0-9][0-9.,]*%?$"


def write_table(
    pieces: Iterable[pl.DataFrame], path: Path, *, formats: Mapping[str, str] | None = None
) -> None:
    """Write one or more pieces, in the format that the path's ending names.

    `formats` says how a workbook shows numbers, by column: `{"probability": "0.0%"}`.
    """
    ending = path.suffix.lower()
    if ending not in _ENDINGS:
        raise InputError(f"The name of {path} must end in one of {', '.join(_ENDINGS)}.")
    with drafted(path) as draft:
        if ending == ".csv":
            _write_csv(pieces, draft)
        elif ending == ".parquet":
            _write_parquet(pieces, draft)
        else:
            draft.write_bytes(workbook_bytes(pieces, formats=formats, scratch=draft.parent))


def workbook_bytes(
    pieces: Iterable[pl.DataFrame],
    *,
    formats: Mapping[str, str] | None = None,
    scratch: Path | None = None,
) -> bytes:
    """The content of an xlsx file. Rows wait in a private folder, so that memory stays small."""
    from staffcast.tables.sheet_writer import as_workbook  # XlsxWriter is slow to import

    with TemporaryDirectory(dir=scratch) as folder:
        return as_workbook(pieces, formats or {}, Path(folder))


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
    if column.dtype in (pl.Categorical, pl.Enum):
        column = column.cast(pl.String)
    if column.dtype != pl.String or not (risky := column.str.contains(_FORMULA)).any():
        return column
    return ("'" + column).zip_with(risky & ~column.str.contains(_NUMBER), column).alias(column.name)


def _write_parquet(pieces: Iterable[pl.DataFrame], path: Path) -> None:
    parts = []
    for at, piece in enumerate(pieces):
        parts.append(path.with_name(f"part-{at}"))
        piece.write_parquet(parts[-1], compression="lz4", statistics=False)
    pl.scan_parquet(parts, glob=False).sink_parquet(path)
