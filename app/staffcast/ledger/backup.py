"""A backup is one SQLite file, whichever database it came from, sealed with a checksum."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import orjson
from sqlalchemy import URL, Engine

from staffcast.drafts import drafted
from staffcast.errors import InputError, StaffcastError, UnavailableError
from staffcast.ledger.copying import copy_rows
from staffcast.ledger.database import VERSION_TABLE, backend_of, open_database, transaction
from staffcast.ledger.decisions import new_ids
from staffcast.ledger.sqlite_file import files_of, path_of
from staffcast.ledger.tables import backups

_SEAL = "staffcast_seal"  # a table that only a backup has


class Contents(NamedTuple):
    decisions: int
    keys: int
    backup_id: str | None  # None for a copy that was made by other means


def back_up(engine: Engine, file: Path) -> Contents:
    """The log as it stood at one moment. The file appears whole or not at all."""
    _check_target(engine, file)
    [backup_id] = new_ids(1)
    with drafted(file, durable=True) as draft:
        draft.touch(mode=0o600)
        try:
            _snapshot(engine, draft)
            with closing(sqlite3.connect(draft)) as copy:
                _seal(copy, backup_id)
                _check_integrity(copy)
                contents = _contents(copy, backup_id)
        except (sqlite3.Error, UnavailableError) as error:
            raise StaffcastError(f"No backup was written to {file}. {error}") from None
    # Only now is the log surely a later state. One that is too full for this is still backed up.
    with suppress(UnavailableError), transaction(engine) as connection:
        connection.execute(backups.insert().values(id=backup_id))
    return contents


def unpack(file: Path, working_copy: Path) -> Contents:
    """Verify a backup, and copy it as a log that may be changed. The backup never is."""
    if not file.is_file():
        raise InputError(f"There is no backup at {file}.")
    working_copy.touch(mode=0o600)
    try:
        with _read_only(file) as original, closing(sqlite3.connect(working_copy)) as copy:
            if VERSION_TABLE not in _tables(original):
                raise sqlite3.DatabaseError("it holds no decision log")
            original.backup(copy)
            _check_integrity(copy)
            return _contents(copy, _unseal(copy))
    except sqlite3.Error as error:
        raise InputError(
            f"{file} cannot be restored: {error}. Nothing was changed. "
            "Give a file that `staffcast backup` wrote."
        ) from None


def _check_target(engine: Engine, file: Path) -> None:
    target = file.resolve()
    if engine.name == "sqlite" and target in files_of(path_of(engine.url).resolve()):
        raise InputError(f"{file} is the decision log itself. Give the backup another name.")
    if target.is_file() and target.stat().st_size:
        with suppress(sqlite3.Error), _read_only(target) as earlier:
            if VERSION_TABLE in _tables(earlier) and not files_of(target)[1].exists():
                return
        raise InputError(f"{file} exists, and is not an earlier backup. Choose another name.")


def _snapshot(engine: Engine, draft: Path) -> None:
    with transaction(engine) as source:
        if engine.name == "sqlite":  # its backup API would start again at every write
            source.exec_driver_sql("VACUUM INTO ?", (str(draft),))
            return
        backend_of(engine).begin_snapshot(source)
        with opened_file(draft) as copy, transaction(copy) as target:
            backend_of(copy).begin_long_job(target)
            copy_rows(source, target)


@contextmanager
def opened_file(path: Path) -> Iterator[Engine]:
    engine = open_database(URL.create("sqlite", database=str(path)))
    try:
        yield engine
    finally:
        engine.dispose()


def _seal(copy: sqlite3.Connection, backup_id: str) -> None:
    copy.execute("PRAGMA journal_mode = DELETE")  # so that it can be read on a read-only disk
    with copy:
        copy.execute(f"INSERT INTO {backups.name} VALUES (?)", (backup_id,))
        copy.execute(f"CREATE TABLE {_SEAL} (id TEXT, checksum TEXT)")
        copy.execute(f"INSERT INTO {_SEAL} VALUES (?, ?)", (backup_id, _checksum(copy)))


def _unseal(copy: sqlite3.Connection) -> str | None:
    if _SEAL not in _tables(copy):
        return None
    backup_id, checksum = copy.execute(f"SELECT * FROM {_SEAL}").fetchone() or (None, None)
    if checksum != _checksum(copy):
        raise sqlite3.DatabaseError("it has been damaged or changed since it was written")
    copy.execute(f"DROP TABLE {_SEAL}")
    return str(backup_id)


def _checksum(copy: sqlite3.Connection) -> str:
    """Of every value. SQLite's own check would miss a changed letter."""
    digest = hashlib.sha256()
    copy.text_factory = lambda raw: raw.decode(errors="replace")  # its own error quotes the text
    for table in sorted(_tables(copy) - {_SEAL}):
        cursor = copy.execute(f"SELECT * FROM {_quoted(table)} ORDER BY rowid")
        while rows := cursor.fetchmany(1000):
            digest.update(orjson.dumps([table, rows], default=repr))
    return digest.hexdigest()


def _check_integrity(copy: sqlite3.Connection) -> None:
    if copy.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
        raise sqlite3.DatabaseError("it fails SQLite's integrity check")


def _contents(copy: sqlite3.Connection, backup_id: str | None) -> Contents:
    counts = "SELECT (SELECT count(id) FROM decisions), (SELECT count(*) FROM api_keys)"
    decisions, keys = copy.execute(counts).fetchone()
    return Contents(decisions, keys, backup_id)


def _tables(database: sqlite3.Connection) -> set[str]:
    names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
    return {name for (name,) in names}


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def _read_only(file: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True))
