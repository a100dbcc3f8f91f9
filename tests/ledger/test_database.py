import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from staffcast.errors import InputError, NotFoundError, StaffcastError, UnavailableError
from staffcast.ledger import database
from staffcast.ledger.database import VERSION_TABLE, default_url, open_database, transaction
from staffcast.ledger.decisions import DecisionLog
from staffcast.ledger.keys import KeyStore, hash_key
from staffcast.ledger.people import erase_person, export_person, list_receipts
from staffcast.ledger.tables import metadata
from tests.ledger.postgres import PASSWORD
from tests.ledger.samples import decision

# Says that it is ready, waits for the word, then opens the database.
OPENER = """
import sys
from staffcast.ledger.database import open_database
print(flush=True), input()
open_database(sys.argv[1])
print("alembic" in sys.modules)
"""


def open_together(url, count):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    openers = [subprocess.Popen([sys.executable, "-c", OPENER, url], **pipes) for _ in range(count)]
    for opener in openers:
        opener.stdout.readline()
    for opener in openers:
        print(file=opener.stdin, flush=True)
    return [opener.communicate()[0].strip() for opener in openers]


def test_the_default_log_is_readable_by_its_owner_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("STAFFCAST_DATABASE_URL", raising=False)
    with closing(DecisionLog(open_database(default_url()))) as log:
        log.record([decision()])
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")}
    files = [f"staffcast.db{suffix}" for suffix in ("", "-wal", "-shm")]
    assert modes == {"data": 0o700, **dict.fromkeys(files, 0o600)}


def test_commits_are_flushed_to_disk(sqlite_log):
    with transaction(sqlite_log.engine) as connection:
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2  # FULL


def test_the_migrations_build_the_tables_that_the_code_expects(log):
    with transaction(log.engine) as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, metadata) == []


def test_processes_may_start_together(url):
    assert "" not in open_together(url, 3)


def test_alembic_is_not_imported_for_a_current_database(sqlite_log):
    assert open_together(str(sqlite_log.engine.url), 1) == ["False"]


def test_a_newer_format_is_refused_by_name(log, url):
    with transaction(log.engine) as connection:
        connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '99'")
    with pytest.raises(StaffcastError, match="format 99, from a newer Staffcast"):
        open_database(url)


def format_1_log(url):
    """The frozen rows, in SQLite as they were dumped, or in the tables of the first migration."""
    dump = Path(__file__).with_name("format_1.sql").read_text("utf-8")
    if url.startswith("sqlite"):
        path = Path(url.removeprefix("sqlite:///"))
        path.parent.mkdir()
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(dump)
        return
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(database, "FORMAT", "1")
        engine = open_database(url)
    with transaction(engine) as connection:
        for line in dump.splitlines():
            if line.startswith("INSERT") and VERSION_TABLE not in line:
                with_booleans = line.replace("',1,20818", "',true,20818").replace("L,1,", "L,true,")
                connection.exec_driver_sql(with_booleans)
        connection.exec_driver_sql("SELECT setval('decisions_seq_seq', 2)")
    engine.dispose()


def test_format_1_always_opens(url):
    format_1_log(url)
    with closing(DecisionLog(open_database(url))) as log:
        held = export_person(log.engine, "É-7")
        assert held["decisions"][0]["inputs"] == {"memory": 3}
        assert held["decisions"][0]["overrides"][0]["reason"] == "The rating was out of date."
        assert held["outcomes"][0]["date"] == "2026-12-31"
        assert KeyStore(log.engine).active()[hash_key("a-frozen-key")].scopes == {"score", "audit"}
        assert [receipt.decisions for receipt in list_receipts(log.engine)] == [1]
        log.record([decision("É-7")])
        assert erase_person(log.engine, "É-7", key="officer")[3:6] == (2, 1, 1)


@pytest.mark.parametrize(
    "address",
    [
        "secret",
        "mysql://me:secret@127.0.0.1/log",
        "postgresql://me:secret@127.0.0.1:port/log",
        "postgresql://me:my@secret@127.0.0.1/log",
        "sqlite://",
    ],
)
def test_a_bad_url_is_refused_without_being_repeated(address):
    with pytest.raises(InputError) as refusal:
        open_database(address)
    assert "secret" not in str(refusal.value)


def test_a_wrong_password_is_named_and_not_shown(postgres):
    with pytest.raises(UnavailableError, match="password authentication failed") as refusal:
        open_database(postgres.url("postgres").replace(PASSWORD, "hunter2"))
    assert "hunter2" not in str(refusal.value)


def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "log.db").write_text("name,salary\n" * 100)
    with pytest.raises(UnavailableError, match=r"not a database.*log\.db"):
        open_database(f"sqlite:///{tmp_path}/log.db")
    assert (tmp_path / "log.db").read_text() == "name,salary\n" * 100


def test_a_missing_log_is_created_only_on_request(tmp_path):
    with pytest.raises(NotFoundError, match="no decision log"):
        open_database(f"sqlite:///{tmp_path}/data/log.db", create=False)
    assert not any(tmp_path.iterdir())
