import sqlite3
import stat
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path

import pytest
from sqlalchemy import select

from staffcast.errors import InputError, StaffcastError, UnavailableError
from staffcast.ledger import copying, restore
from staffcast.ledger.backup import back_up
from staffcast.ledger.database import open_database, transaction
from staffcast.ledger.decisions import DecisionLog
from staffcast.ledger.keys import KeyStore
from staffcast.ledger.outcomes import Outcome, clear_outcomes
from staffcast.ledger.overrides import Override, add_override
from staffcast.ledger.people import erase_person, export_person, list_receipts
from staffcast.ledger.replies import Instalment, Part, keyed_request, record_once
from staffcast.ledger.runs import Run, record_run
from staffcast.ledger.tables import backups, metadata
from tests.ledger.samples import count, decision, found_in, keep_outcomes


@pytest.fixture
def file(tmp_path):
    (tmp_path / "kept").mkdir()
    return tmp_path / "kept" / "why? #1.db"


@contextmanager
def opened(url):
    with closing(DecisionLog(open_database(url))) as log:
        yield log


def fill(log, *people):
    """Something in every table: two decisions for each person, and a key named after them."""
    day = date(2026, 6, 30)
    run = Run("attrition", day, 1, "0" * 16, 12, str(len(people)), {"people": 2})
    record_run(log.engine, run, [decision(who, task="attrition") for who in people])
    for who in people:
        made = decision(who)
        request = keyed_request(b"secret", who.encode())
        record_once(log, [Instalment(request, [made], [Part(who, made.answer)])])
        add_override(log.engine, made, Override(prediction=True, reason=f"Met {who}."), "officer")
        keep_outcomes(log, "attrition", [Outcome(who, day, True, (("Why", who),), False)])
        KeyStore(log.engine).create(f"key of {who[0]}", ["score"])


def everything(log):
    with transaction(log.engine) as connection:
        tables = [table for table in metadata.sorted_tables if table is not backups]
        return {table.name: set(connection.execute(select(table))) for table in tables}


def active_keys(log):
    return sorted(caller.name[-1] for caller in KeyStore(log.engine).active().values())


@pytest.mark.parametrize("target", ["sqlite", "postgres"])
def test_a_log_moves_whole_between_databases(log, file, target, request, tmp_path, monkeypatch):
    monkeypatch.setattr(copying, "_PAGE_ROWS", 2)
    fill(log, "Hopper", "Noether", "Émilie")
    erase_person(log.engine, "Hopper", key="officer")
    assert back_up(log.engine, file)[:2] == (4, 3)
    assert [(path, stat.S_IMODE(path.stat().st_mode)) for path in file.parent.iterdir()] == [
        (file, 0o600)
    ]
    url = f"sqlite:///{tmp_path}/new/log.db"
    if target == "postgres":
        url = request.getfixturevalue("postgres").new_database()
    written = file.read_bytes()
    assert not restore.restore(url, file, replace=False).replaced_later_state
    assert file.read_bytes() == written
    with opened(url) as moved:
        assert everything(moved) == everything(log)
        assert all(everything(moved).values())
        fill(moved, "Lovelace")
        assert count(moved) == 6
        assert restore.restore(url, file, replace=True).replaced_later_state
    if target == "sqlite":
        assert stat.S_IMODE((tmp_path / "new/log.db").stat().st_mode) == 0o600


def test_replacing_a_later_state_keeps_its_erasures_and_revocations(log, url, file, tmp_path):
    fill(log, "Hopper", "Noether")
    back_up(log.engine, file)
    fill(log, "Lovelace")
    receipt = erase_person(log.engine, "Hopper", key="officer")
    KeyStore(log.engine).revoke("key of N")
    clear_outcomes(log.engine, "attrition")  # the mistake that the restore is to undo
    with pytest.raises(InputError, match="--replace"):
        restore.restore(url, file, replace=False)
    assert count(log) == 4
    assert restore.restore(url, file, replace=True) == (2, 2, 2, 1, 1, 1, True, None)
    assert not any(export_person(log.engine, "Hopper").values())
    assert all(export_person(log.engine, "Noether").values())
    assert (list_receipts(log.engine), active_keys(log)) == ([receipt], ["H"])
    if log.engine.name == "sqlite":
        assert found_in(tmp_path / "data", "Hopper|Noether|Lovelace") == {"Noether"}
    assert restore.restore(url, file, replace=True).erased_again == 1
    log.record([decision()])


def test_nothing_is_carried_from_another_log_or_from_an_earlier_state(sqlite_log, file, tmp_path):
    url, earlier = f"sqlite:///{tmp_path}/other.db", file.with_name("earlier.db")
    fill(sqlite_log, "Hopper")
    back_up(sqlite_log.engine, earlier)
    fill(sqlite_log, "Noether", "Lovelace")
    back_up(sqlite_log.engine, file)
    with opened(url) as other:
        fill(other, "Hopper")
        erase_person(other.engine, "Hopper", key="officer")
        KeyStore(other.engine).revoke("key of H")
        for backup, decisions in ((earlier, 2), (file, 6)):
            done = restore.restore(url, backup, replace=True)
            assert (done.decisions, done.replaced_later_state) == (decisions, False)
        assert (list_receipts(other.engine), active_keys(other)) == ([], ["H", "L", "N"])


def test_a_restore_that_fails_changes_nothing(log, url, file, monkeypatch):
    def copy_and_fail(source, target):
        copying.copy_rows(source, target)
        raise UnavailableError("The disk is full.")

    back_up(log.engine, file)
    fill(log, "Hopper")
    before = everything(log)
    monkeypatch.setattr(restore, "copy_rows", copy_and_fail)
    with pytest.raises(UnavailableError):
        restore.restore(url, file, replace=True)
    assert everything(log) == before
    fill(log, "Noether", "Lovelace")


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data.replace(b"Met Hopper", b"Met Hopp\xffr"),
        lambda data: data.replace(b'"memory":3', b'"memory":4'),
        lambda data: data[: len(data) // 2],
        lambda data: b"",
        lambda data: b"name,salary\n" * 100,
    ],
)
def test_a_damaged_backup_is_refused(sqlite_log, file, damage):
    fill(sqlite_log, "Hopper")
    back_up(sqlite_log.engine, file)
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(InputError, match="cannot be restored") as refusal:
        restore.restore(str(sqlite_log.engine.url), file, replace=True)
    assert "Hopp" not in str(refusal.value)
    assert count(sqlite_log) == 2


def test_a_damaged_log_is_set_aside(sqlite_log, file, tmp_path):
    fill(sqlite_log, "Hopper")
    back_up(sqlite_log.engine, file)
    path = tmp_path / "broken.db"
    path.write_bytes(broken := file.read_bytes()[:8192] + b"\xff" * 2**17)
    with pytest.raises(InputError, match=r"damaged\. Add --replace"):
        restore.restore(f"sqlite:///{path}", file, replace=False)
    assert (
        restore.restore(f"sqlite:///{path}", file, replace=True).damaged_log.read_bytes() == broken
    )
    with opened(f"sqlite:///{path}") as log:
        assert count(log) == 2


def test_a_plain_copy_of_a_format_1_log_is_restored(url, file):
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(Path(__file__).with_name("format_1.sql").read_text("utf-8"))
    assert restore.restore(url, file, replace=False)[:2] == (1, 1)
    with opened(url) as log:
        assert export_person(log.engine, "É-7")["decisions"][0]["overrides"]


def test_a_backup_overwrites_only_an_earlier_backup(sqlite_log, file, tmp_path):
    for _ in range(2):
        back_up(sqlite_log.engine, file)
    (tmp_path / "staff.csv").write_text("name\n")
    for name in ("log.db", "log.db-wal", "staff.csv", "kept", "nowhere/backup.db"):
        with pytest.raises(StaffcastError, match=name):
            back_up(sqlite_log.engine, tmp_path / name)
    assert (tmp_path / "staff.csv").read_text() == "name\n"
