"""The log in a SQLite file, shared by the worker processes of one machine."""

import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any, Self, cast

from sqlalchemy import URL, Connection, Engine, Insert, Table, create_engine, event, exc
from sqlalchemy.dialects import sqlite as dialect

from staffcast.errors import InputError, NotFoundError, UnavailableError
from staffcast.ledger.backend import PATIENCE, Row
from staffcast.ledger.tables import decisions, metadata

AFTER_ERASURE = "The values are gone from the database files. Backups of them are not reached."
LONGEST_WAIT = 30

_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",  # an answered prediction survives a power cut
    "secure_delete = ON",
    "temp_store = MEMORY",  # or statement journals would put rows in temporary files
    "wal_autocheckpoint = 500",  # requests wait for a checkpoint, so keep each one short
    "journal_size_limit = 16000000",  # or the -wal file would stay the size of the largest run
)
_CHECK_SECONDS = 0.02  # between looks at whether the file is still there
_REMOVED = (
    "its file has been removed. Bring it back with `staffcast restore`, or restart to begin anew"
)
_MOST_ROWS = 2048  # times the columns, within SQLite's limit of 32,766 parameters


class _Cursor(sqlite3.Cursor):
    """Asks for a busy lock every few milliseconds. SQLite's own pauses grow to 100 ms.

    It waits longer for a holder that is still writing, such as a run.
    """

    def execute(self, sql: str, parameters: Any = (), /) -> Self:
        started = time.monotonic()
        while True:
            try:
                return super().execute(sql, parameters)
            except sqlite3.OperationalError as error:
                busy = error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
                if not (busy and self._is_worth_waiting(time.monotonic() - started)):
                    raise

    def _is_worth_waiting(self, waited: float) -> bool:
        if waited < PATIENCE:
            return True
        wal = files_of(cast(_Connection, self.connection).path)[1]
        with suppress(OSError):
            return waited < LONGEST_WAIT and time.time() - wal.stat().st_mtime < PATIENCE
        return False


class _Connection(sqlite3.Connection):
    """Knows its file, since SQLite goes on writing to one that has been deleted."""

    path: Path
    inode: int | None
    checked_at = 0.0

    def cursor(self, factory: Any = _Cursor) -> Any:
        return super().cursor(factory)

    def is_in_place(self) -> bool:
        if _inode(self.path) != self.inode:
            return False
        self.checked_at = time.monotonic()
        return True


def path_of(url: URL) -> Path:
    if url.database in (None, "", ":memory:") or url.query:
        raise InputError("The decision log needs a plain file, as in sqlite:///data/staffcast.db.")
    return Path(str(url.database)).expanduser().absolute()


def files_of(path: Path) -> list[Path]:
    return [path.with_name(path.name + suffix) for suffix in ("", "-wal", "-shm")]


def remove_orphans(path: Path) -> None:
    """The -wal and -shm files of a deleted database would be taken for a new one's."""
    orphans = [file for file in files_of(path)[1:] if file.exists()]
    if not path.exists():
        for orphan in orphans:
            orphan.unlink(missing_ok=True)


def is_sound(path: Path) -> bool:
    """Whether there is an undamaged database at the path."""
    if not path.exists():
        return False
    try:
        with closing(sqlite3.connect(path, timeout=PATIENCE)) as driver:
            return driver.execute("PRAGMA quick_check").fetchall() == [("ok",)]
    except sqlite3.Error as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return False
        raise UnavailableError(f"The decision log is unavailable: {error}. Check {path}.") from None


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
        creator=partial(_connect, path),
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


def append(driver: _Connection, rows: Sequence[Row]) -> None:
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
        raise sqlite3.OperationalError(_REMOVED)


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


def _connect(path: Path) -> _Connection:
    inode = _inode(path)
    if inode is None:
        raise sqlite3.OperationalError(_REMOVED)
    driver = sqlite3.connect(
        path,
        timeout=0.003,
        isolation_level="IMMEDIATE",
        check_same_thread=False,
        factory=_Connection,
    )
    driver.path, driver.inode = path, inode
    try:
        for pragma in _PRAGMAS:
            driver.cursor().execute(f"PRAGMA {pragma}").close()
    except sqlite3.Error:
        driver.close()
        raise
    return driver


def _drop_if_moved(driver: _Connection, *_: object) -> None:
    if not driver.is_in_place():
        raise exc.DisconnectionError


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None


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
