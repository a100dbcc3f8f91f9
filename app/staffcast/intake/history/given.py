"""The history tables that a caller gives, and which of the model's tables each one is."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path
from typing import NamedTuple

import polars as pl

from staffcast.bundle.history import HistoryTable
from staffcast.errors import InputError, TooLargeError
from staffcast.intake.frames import frame_as_table
from staffcast.intake.history_files import HistoryFile, Upload
from staffcast.tables.cells import as_text
from staffcast.tables.reader import read_pieces, sheet_names
from staffcast.tables.table import Table
from staffcast.values.words import header_key

MOST_TABLES = 50


class GivenTable(NamedTuple):
    name: str  # of the file or sheet
    headers: list[str]
    pieces: Callable[[], Iterable[Table]]
    is_sheet: bool = False  # one of several in a workbook, which may hold other things too

    def is_copy_of(self, main: Sequence[str], snapshot_date: str | None) -> bool:
        """A roster may share a workbook with its history. Only snapshots are history themselves."""
        return self.is_sheet and self.headers == list(main) and not snapshot_date


def open_tables(
    files: Sequence[HistoryFile], encoding: str | None = None, blanks: Sequence[str] = ()
) -> list[GivenTable]:
    """A table for each file, and for each sheet of a workbook."""
    tables = []
    for place, file in enumerate(files, 1):
        if not isinstance(file, Path | Upload):
            table = frame_as_table(file, blanks)
            table = replace(table, frame=pl.DataFrame([as_text(column) for column in table.frame]))
            tables.append(_opened(f"number {place}", partial(iter, [table])))
            continue
        source = file if isinstance(file, Path) else file.content
        read = partial(read_pieces, source, encoding=encoding, blanks=blanks)
        with naming(file.name):
            sheets = sheet_names(source)
        if len(tables) + max(len(sheets), 1) > MOST_TABLES:
            raise TooLargeError(f"History may come in up to {MOST_TABLES} files and sheets.")
        if len(sheets) > 1:
            tables += [
                _opened(sheet, partial(read, sheet=sheet))._replace(is_sheet=True)
                for sheet in sheets
            ]
        else:
            tables.append(_opened(Path(file.name).stem or f"number {place}", read))
    return tables


@contextmanager
def naming(table: str) -> Iterator[None]:
    """Say which table a refusal is about."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"History table {table}: {error}") from None


def recognise(given: GivenTable, known: Sequence[HistoryTable]) -> HistoryTable | None:
    """The known table with the most similar columns. A name only decides between equals."""
    keys = set(map(header_key, given.headers))

    def likeness(table: HistoryTable) -> float:
        # Any two tables may share their id and date.
        shared = {header_key(table.id), header_key(table.dated)}
        own = set(map(header_key, table.headers))
        if own != keys and not (own & keys) - shared:
            return 0
        return len(own & keys) / len(own | keys)

    best = max(map(likeness, known), default=0)
    alike = [table for table in known if likeness(table) == best > 0]
    if len(alike) <= 1:
        return next(iter(alike), None)
    by_name = sorted(alike, key=lambda table: _name_likeness(given.name, table.name))
    runner_up, winner = (_name_likeness(given.name, table.name) for table in by_name[-2:])
    if winner < 0.5 or winner == runner_up:
        names = " and ".join(table.name for table in alike)
        raise InputError(
            f"History table {given.name} has the columns of {names}. Name the file or sheet as "
            "in training, to say which it is."
        )
    return by_name[-1]


def _name_likeness(name: str, other: str) -> float:
    return SequenceMatcher(None, header_key(name), header_key(other)).ratio()


def _opened(name: str, read: Callable[[], Iterable[Table]]) -> GivenTable:
    with naming(name):
        return GivenTable(name, next(iter(read())).frame.columns, read)
