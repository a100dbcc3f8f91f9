"""What can go wrong on PostgreSQL alone."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest

from staffcast.errors import StaffcastError, UnavailableError
from staffcast.ledger import postgres as backend
from staffcast.ledger.backup import back_up
from staffcast.ledger.database import open_database, transaction
from staffcast.ledger.decisions import DecisionLog
from staffcast.ledger.keys import KeyStore
from staffcast.ledger.people import erase_person
from staffcast.ledger.restore import restore
from tests.ledger.postgres import PASSWORD, running_pgbouncer
from tests.ledger.samples import count, decision, found_in


@pytest.fixture
def url(postgres):
    return postgres.new_database()


def vacuum(log, patience=0.4):
    with pytest.MonkeyPatch.context() as patch, transaction(log.engine) as connection:
        patch.setattr(backend, "PATIENCE", patience)
        backend.vacuum(connection)


def administer(url, *statements):
    with psycopg.connect(url, autocommit=True) as connection:
        for statement in statements:
            connection.execute(statement)


@pytest.mark.parametrize(
    "hold",
    ["BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1", "BEGIN; SELECT pg_current_xact_id()"],
)
@pytest.mark.parametrize("foreseen", [True, False])
def test_a_vacuum_says_when_erased_rows_stay(log, url, postgres, hold, foreseen, monkeypatch):
    if not foreseen:  # as with a replication slot, which is in no list of sessions
        monkeypatch.setattr(backend, "_OLDER_TRANSACTIONS", "SELECT %(began)s::text IS NULL")
    log.record([decision("Kovalevskaya")])
    with psycopg.connect(url, autocommit=True) as other:
        other.execute(hold)
        erase_person(log.engine, "Kovalevskaya", key="officer")
        with pytest.raises(UnavailableError, match="still on disk"):
            vacuum(log)
        other.execute("ROLLBACK")
    monkeypatch.undo()
    vacuum(log, patience=60)
    administer(url, "CHECKPOINT")
    assert not found_in(postgres.data / "base", "Kovalevskaya")


def test_a_vacuum_does_not_wait_on_a_lock_for_ever(log, url):
    with psycopg.connect(url) as other:
        other.execute("LOCK outcomes IN ACCESS SHARE MODE")
        with pytest.raises(UnavailableError, match="holds a lock"):
            vacuum(log)


def test_a_vacuum_needs_the_owner(log, url):
    schema = url.rpartition("%3D")[2]
    administer(
        url,
        f"CREATE ROLE guest LOGIN PASSWORD '{PASSWORD}'",
        f"GRANT USAGE ON SCHEMA {schema} TO guest",
        f"GRANT ALL ON ALL TABLES IN SCHEMA {schema} TO guest",
    )
    with (
        closing(DecisionLog(open_database(url.replace("staffcast:", "guest:")))) as guests,
        pytest.raises(UnavailableError, match="role that owns"),
    ):
        vacuum(guests)


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_database_that_is_not_utf8_is_refused(postgres, encoding):
    name = encoding.lower()
    administer(
        postgres.url("postgres"), f"CREATE DATABASE {name} ENCODING {encoding} TEMPLATE template0"
    )
    with pytest.raises(StaffcastError, match=f"{encoding}.*createdb"):
        open_database(postgres.url(name))


def test_everything_works_through_pgbouncer_and_leaves_it_no_setting(postgres, tmp_path):
    def work(number):
        log.record([made := decision(f"É-{number}")])
        log.ping()
        return KeyStore(log.engine).active() == {} and log.get(made.id) == made

    administer(postgres.url("postgres"), "CREATE DATABASE pooled")
    with running_pgbouncer(postgres, "pooled") as url:
        with closing(DecisionLog(open_database(url))) as log, ThreadPoolExecutor(4) as threads:
            assert all(threads.map(work, range(60)))
            back_up(log.engine, tmp_path / "backup.db")
            erase_person(log.engine, "É-0", key="officer")
            vacuum(log, patience=60)
            restore(url, tmp_path / "backup.db", replace=True)
            assert count(log) == 59
        with psycopg.connect(url) as one, psycopg.connect(url) as other:
            for client in (one, other):  # each holds one of the pool's two connections
                changed = "SELECT name FROM pg_settings WHERE source = 'session'"
                assert client.execute(f"{changed} AND setting != reset_val").fetchall() == []
