"""The log in a SQLite file, shared by the worker processes of one machine."""

import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Connection, Engine, Insert, Table, create_engine, event
from sqlalchemy.dialects import sqlite as dialect

from staffcast.errors import InputError, NotFoundError
from staffcast.ledger.backend import PATIENCE, Row
from staffcast.ledger.tables import decisions

AFTER_ERASURE = "The values are gone from the database files. Backups of them are not reached."

_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",  # an answered prediction survives a power cut
    "secure_delete = ON",
    "temp_store = MEMORY",  # or statement journals would put rows in temporary files
    "wal_autocheckpoint = 500",  # requests wait for a checkpoint, so keep each one short
)
_MOST_ROWS = 2048  # times the columns, within SQLite's limit of 32,766 parameters


class _Cursor(sqlite3.Cursor):
    """Asks for a busy lock every few milliseconds. SQLite's own pauses grow to 100 ms."""

    def execute(self, sql: str, parameters: Any = (), /) -> Self:
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                return super().execute(sql, parameters)
            except sqlite3.OperationalError as error:
                busy = error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
                if not busy or time.monotonic() > deadline:
                    raise


class _Connection(sqlite3.Connection):
    def cursor(self, factory: Any = _Cursor) -> Any:
        return super().cursor(factory)


def make_engine(url: URL, *, create: bool) -> Engine:
    if url.database in (None, "", ":memory:") or url.query:
        raise InputError("The decision log needs a plain file, as in sqlite:///data/staffcast.db.")
    path = Path(str(url.database)).expanduser().absolute()
    if create:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)  # the -wal and -shm files copy this mode
    elif not path.exists():
        raise NotFoundError(
            f"There is no decision log at {path}. "
            "Run this in the service's folder, or set STAFFCAST_DATABASE_URL."
        )
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        connect_args={"factory": _Connection, "timeout": 0.003, "isolation_level": "IMMEDIATE"},
        hide_parameters=True,
        pool_timeout=PATIENCE,
    )
    event.listen(engine, "connect", _configure)
    return engine


def begin_writing(connection: Connection) -> None:
    connection.exec_driver_sql("BEGIN IMMEDIATE")


def begin_long_job(connection: Connection) -> None:
    connection.detach()  # so that the large cache goes with it
    connection.exec_driver_sql("PRAGMA cache_size = -32000")  # in KiB: room for a run's indexes
    begin_writing(connection)


def insert(connection: Connection, table: Table, rows: Sequence[Row]) -> None:
    _insert(connection.connection.cursor(), table, rows)


def insert_unless_held(table: Table) -> Insert:
    return dialect.insert(table).on_conflict_do_nothing()


def append(driver: sqlite3.Connection, rows: Sequence[Row]) -> None:
    # A lone statement commits itself, so the write lock is never held while waiting for the GIL.
    driver.isolation_level = None
    cursor = driver.cursor()
    if len(rows) <= _MOST_ROWS:
        _insert(cursor, decisions, rows)
        return
    with driver:
        cursor.execute("BEGIN IMMEDIATE")
        _insert(cursor, decisions, rows)


def scrub(connection: Connection) -> None:
    """Copy the blanked pages over the old ones, and empty the write-ahead log."""
    deadline = time.monotonic() + PATIENCE
    while connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
        if time.monotonic() > deadline:
            raise sqlite3.OperationalError("a long read is keeping old pages in the -wal file")
        time.sleep(0.001)


def vacuum(connection: Connection) -> None:
    connection.exec_driver_sql("PRAGMA temp_store = FILE")  # the copy may not fit in memory
    connection.exec_driver_sql("VACUUM")
    connection.exec_driver_sql("PRAGMA temp_store = MEMORY")
    scrub(connection)


def cause(error: BaseException) -> str:
    return str(error)  # SQLite's messages never quote a bound value


def _configure(driver: sqlite3.Connection, _: object) -> None:
    for pragma in _PRAGMAS:
        driver.cursor().execute(f"PRAGMA {pragma}").close()


def _insert(cursor: Any, table: Table, rows: Sequence[Row]) -> None:
    for start in range(0, len(rows), _MOST_ROWS):
        some = rows[start : start + _MOST_ROWS]
        # Compiling costs more than inserting, so sizes are rounded up to four significant bits.
        spare = -len(some) % (1 << max(0, len(some).bit_length() - 4))
        filler = [0] * (spare * len(some[0]))
        values = [*chain.from_iterable(some), *filler, len(some)]
        cursor.execute(_insert_sql(table, len(some) + spare), values)


@cache
def _insert_sql(table: Table, rows: int) -> str:
    columns = table.c.keys()[1:]
    values = ",".join([f"({','.join('?' * len(columns))})"] * rows)
    return f"INSERT INTO {table.name} ({','.join(columns)}) SELECT * FROM (VALUES {values}) LIMIT ?"
