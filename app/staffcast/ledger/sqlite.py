"""The log in a SQLite file, shared by the worker processes of one machine."""

import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Connection, Engine, create_engine, event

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
_COLUMNS = decisions.c.keys()[1:]
_MOST_ROWS = 2048  # times the columns, within SQLite's limit of 32,766 parameters
_FILLER = (0,) * len(_COLUMNS)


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


def lock_schema(connection: Connection) -> None:
    connection.exec_driver_sql("BEGIN IMMEDIATE")


def append(driver: sqlite3.Connection, rows: Sequence[Row]) -> None:
    # A lone statement commits itself, so the write lock is never held while waiting for the GIL.
    driver.isolation_level = None
    cursor = driver.cursor()
    if len(rows) <= _MOST_ROWS:
        _insert(cursor, rows)
        return
    with driver:
        cursor.execute("BEGIN IMMEDIATE")
        for start in range(0, len(rows), _MOST_ROWS):
            _insert(cursor, rows[start : start + _MOST_ROWS])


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


def _insert(cursor: sqlite3.Cursor, rows: Sequence[Row]) -> None:
    # Compiling costs more than inserting, so sizes are rounded up to four significant bits.
    spare = -len(rows) % (1 << max(0, len(rows).bit_length() - 4))
    values = [*chain.from_iterable(rows), *_FILLER * spare, len(rows)]
    cursor.execute(_insert_sql(len(rows) + spare), values)


@cache
def _insert_sql(rows: int) -> str:
    values = ",".join([f"({','.join('?' * len(_COLUMNS))})"] * rows)
    return f"INSERT INTO decisions ({','.join(_COLUMNS)}) SELECT * FROM (VALUES {values}) LIMIT ?"
