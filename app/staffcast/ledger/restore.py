"""Putting a backup in the place of the log, without undoing what must stay done."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sqlalchemy import Connection, Engine, Table, func, select

from staffcast.drafts import move_into_place
from staffcast.errors import InputError, UnavailableError
from staffcast.ledger.backup import Contents, opened_file, unpack
from staffcast.ledger.copying import copy_rows, pages
from staffcast.ledger.database import backend_of, open_database, parse_url, transaction
from staffcast.ledger.decisions import new_ids
from staffcast.ledger.people import erase_in_steps
from staffcast.ledger.sqlite_file import files_of, is_sound, path_of, remove_orphans
from staffcast.ledger.tables import (
    ABOUT_PEOPLE,
    api_keys,
    backups,
    decisions,
    erased_rows,
    outcomes,
    receipts,
    replies,
    runs,
)


class Restored(NamedTuple):
    decisions: int
    keys: int
    dropped_decisions: int = 0  # those that the replaced log held, and the backup does not
    dropped_keys: int = 0
    erased_again: int = 0  # people
    revoked_again: int = 0
    # Whether the replaced log knew of every erasure and revocation since the backup.
    replaced_later_state: bool = False
    damaged_log: Path | None = None  # where it was moved


def restore(url: str, file: Path, *, replace: bool) -> Restored:
    """All or nothing. A running service waits or answers 503 meanwhile, and then carries on."""
    address = parse_url(url)
    path = path_of(address) if address.get_backend_name() == "sqlite" else None
    if path:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if path.exists() and file.exists() and path.samefile(file):
            raise InputError(f"{file} is the decision log itself. Give a backup of it.")
    with TemporaryDirectory(prefix=".restore-", dir=path and path.parent) as folder:
        working_copy = Path(folder, "log")
        contents = unpack(file, working_copy)
        with opened_file(working_copy) as backup:  # which migrates it
            if path is None or is_sound(path):
                engine = open_database(address)
                try:
                    return _replace_rows(engine, backup, contents, replace)
                finally:
                    engine.dispose()
        damaged = _set_aside(path, replace)
        move_into_place(working_copy, path)
    return Restored(contents.decisions, contents.keys, damaged_log=damaged)


def _set_aside(path: Path, replace: bool) -> Path | None:
    """Clear the way for a new file. A -wal file of the old one would corrupt it."""
    if not path.exists():
        remove_orphans(path)
        return None
    if not replace:
        raise InputError(
            f"{path} is damaged. Add --replace to set it aside and restore the backup."
        )
    kept = path.with_name(f"{path.name}.damaged-{new_ids(1)[0][-6:]}")
    for old, new in zip(files_of(path), files_of(kept), strict=True):
        if old.exists():
            old.rename(new)
    return kept


def _replace_rows(engine: Engine, backup: Engine, contents: Contents, replace: bool) -> Restored:
    backend = backend_of(engine)
    with transaction(engine) as log, transaction(backup) as copy:
        if not replace:  # before the lock too, so that a refusal holds nobody up
            _require_empty(log)
            log.rollback()
        backend.begin_long_job(log)
        backend.lock_tables(log)
        if not replace:
            _require_empty(log)
        is_later_state = log.scalar(select(backups).where(backups.c.id == contents.backup_id))
        result = Restored(
            dropped_decisions=_decisions_missing_from(copy, log),
            dropped_keys=_active_keys_missing_from(copy, log),
            erased_again=_carry_erasures(log, copy),
            revoked_again=_carry_revocations(log, copy),
            replaced_later_state=bool(is_later_state),
            decisions=copy.scalar(select(func.count(decisions.c.id))) or 0,
            keys=contents.keys,
        )
        backend.empty_tables(log)
        copy_rows(copy, log)
        backend.number_from_last_row(log)
    with suppress(UnavailableError), transaction(engine) as log:  # the next erasure does it too
        backend.scrub(log)
    return result


def _require_empty(log: Connection) -> None:
    stamps = [table.c.at for table in (*ABOUT_PEOPLE, runs, receipts)] + [api_keys.c.created_at]
    if any(log.scalar(select(stamp).where(stamp.is_not(None)).limit(1)) for stamp in stamps):
        held, keys = (log.scalar(select(func.count(c))) for c in (decisions.c.id, api_keys.c.name))
        raise InputError(
            f"The decision log is not empty (decisions: {held:,}, keys: {keys:,}). Add --replace "
            "to drop whatever the backup does not hold, or restore to another "
            "STAFFCAST_DATABASE_URL."
        )


def _decisions_missing_from(copy: Connection, log: Connection) -> int:
    missing = 0
    for rows in pages(log, decisions, "id"):
        ids = [row.id for row in rows if row.id]
        held = select(func.count()).where(decisions.c.id.in_(ids))
        missing += len(ids) - (copy.scalar(held) or 0)
    return missing


def _active_keys_missing_from(copy: Connection, log: Connection) -> int:
    hashes = select(api_keys.c.hash)
    active = set(log.scalars(hashes.where(api_keys.c.revoked_at.is_(None))))
    return len(active - set(copy.scalars(hashes)))


def _carry_erasures(log: Connection, copy: Connection) -> int:
    """A row is matched by its number and its microsecond, so another log's match nothing."""
    _merge(log, copy, erased_rows)
    people: set[str] = set()
    for table in (decisions, outcomes, replies):
        same_row = (erased_rows.c.seq == table.c.seq) & (erased_rows.c.at == table.c.at)
        erased = select(table.c.employee_id).join(erased_rows, same_row)
        people.update(filter(None, copy.scalars(erased.where(erased_rows.c.source == table.name))))
    for who in people:
        list(erase_in_steps(copy, [who]))
    share_a_backup = set(log.scalars(select(backups))) & set(copy.scalars(select(backups)))
    if people or share_a_backup:  # either shows that they are states of one log
        _merge(log, copy, receipts)
    return len(people)


def _carry_revocations(log: Connection, copy: Connection) -> int:
    revoked = select(api_keys.c.hash, api_keys.c.revoked_at).where(api_keys.c.revoked_at > 0)
    active = api_keys.update().where(api_keys.c.revoked_at.is_(None))
    return sum(
        copy.execute(active.where(api_keys.c.hash == key).values(revoked_at=when)).rowcount
        for key, when in log.execute(revoked).all()
    )


def _merge(log: Connection, copy: Connection, table: Table) -> None:
    for rows in pages(log, table):
        copy.execute(table.insert().prefix_with("OR REPLACE"), [row._asdict() for row in rows])
