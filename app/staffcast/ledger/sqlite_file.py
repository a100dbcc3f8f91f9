"""A SQLite log's files, and connections that wait for its lock and notice its removal."""

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Self, cast

from sqlalchemy import URL

from staffcast.errors import InputError, UnavailableError
from staffcast.ledger.backend import PATIENCE

LONGEST_WAIT = 30

_PRAGMAS = (
    "journal_mode = WAL",
    "synchronous = FULL",  # an answered prediction survives a power cut
    "secure_delete = ON",
    "temp_store = MEMORY",  # or statement journals would put rows in temporary files
    "wal_autocheckpoint = 500",  # requests wait for a checkpoint, so keep each one short
    "journal_size_limit = 16000000",  # or the -wal file would stay the size of the largest run
)
REMOVED = (
    "its file has been removed. Bring it back with `staffcast restore`, or restart to begin anew"
)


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
        wal = files_of(cast(FileConnection, self.connection).path)[1]
        with suppress(OSError):
            return waited < LONGEST_WAIT and time.time() - wal.stat().st_mtime < PATIENCE
        return False


class FileConnection(sqlite3.Connection):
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


def connect(path: Path) -> FileConnection:
    inode = _inode(path)
    if inode is None:
        raise sqlite3.OperationalError(REMOVED)
    driver = sqlite3.connect(
        path,
        timeout=0.003,
        isolation_level="IMMEDIATE",
        check_same_thread=False,
        factory=FileConnection,
    )
    driver.path, driver.inode = path, inode
    try:
        for pragma in _PRAGMAS:
            driver.cursor().execute(f"PRAGMA {pragma}").close()
    except sqlite3.Error:
        driver.close()
        raise
    return driver


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None
