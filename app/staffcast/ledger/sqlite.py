"""The log in a SQLite file, shared by the worker processes of one machine."""

import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from typing import Any

from sqlalchemy import URL, Connection, Engine, Insert, Table, create_engine, event, exc
from sqlalchemy.dialects import sqlite as dialect

from staffcast.errors import NotFoundError
from staffcast.ledger import sqlite_file
from staffcast.ledger.backend import PATIENCE, Row
from staffcast.ledger.sqlite_file import REMOVED, FileConnection, connect, path_of, remove_orphans
from staffcast.ledger.tables import decisions, metadata

AFTER_ERASURE = "The values are gone from the database files. Backups of them are not reached."
LONGEST_WAIT = sqlite_file.LONGEST_WAIT

_CHECK_SECONDS = 0.02  # between looks at whether the file is still there
_MOST_ROWS = 2048  # times the columns, within SQLite's limit of 32,766 parameters


def make_engine(url: URL, *, create: bool) -> Engine:
    path = path_of(url)
    if create:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        remove_orphans(path)
        with suppress(FileExistsError):
            path.touch(mode=0o600, exist_ok=False)  # the -wal and -shm files copy this mode
    elif not path.exists():
        raise NotFoundError(
            f"There is no decision log at {path}. "
            "Run this in the service's folder, or set STAFFCAST_DATABASE_URL."
        )
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        creator=partial(connect, path),
        hide_parameters=True,
        pool_timeout=PATIENCE,
    )
    event.listen(engine, "checkout", _drop_if_moved)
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


def append(driver: FileConnection, rows: Sequence[Row]) -> None:
    # A lone statement commits itself, so the write lock is never held while waiting for the GIL.
    driver.isolation_level = None
    cursor = driver.cursor()
    if len(rows) <= _MOST_ROWS:
        _insert(cursor, decisions, rows)
    else:
        with driver:
            cursor.execute("BEGIN IMMEDIATE")
            _insert(cursor, decisions, rows)
    # Looking gives up the GIL, which is dear under load.
    is_due = len(rows) == 1 or time.monotonic() > driver.checked_at + _CHECK_SECONDS
    if is_due and not driver.is_in_place():
        raise sqlite3.OperationalError(REMOVED)


def begin_snapshot(connection: Connection) -> None:
    connection.exec_driver_sql("BEGIN")


def lock_tables(connection: Connection) -> None:
    """A long job holds the only write lock already."""


def empty_tables(connection: Connection) -> None:
    for table in metadata.sorted_tables:
        connection.execute(table.delete())


def number_from_last_row(connection: Connection) -> None:
    """SQLite always does."""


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


def _drop_if_moved(driver: FileConnection, *_: object) -> None:
    if not driver.is_in_place():
        raise exc.DisconnectionError


def _insert(cursor: Any, table: Table, rows: Sequence[Row]) -> None:
    for start in range(0, len(rows), _MOST_ROWS):
        some = rows[start : start + _MOST_ROWS]
        # Compiling costs more than inserting, so sizes are rounded up to four significant bits.
        spare = -len(some) % (1 << max(0, len(some).bit_length() - 4))
        filler = [0] * (spare * len(some[0]))
        values = [*chain.from_iterable(some), *filler, len(some)]
        cursor.execute(_insert_sql(table, len(some[0]), len(some) + spare), values)


@cache
def _insert_sql(table: Table, width: int, rows: int) -> str:
    columns = table.c.keys()[-width:]
    values = ",".join([f"({','.join('?' * len(columns))})"] * rows)
    return f"INSERT INTO {table.name} ({','.join(columns)}) SELECT * FROM (VALUES {values}) LIMIT ?"
