import os
import re
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from staffcast.errors import NotFoundError, UnavailableError
from staffcast.ledger import sqlite_file
from staffcast.ledger.database import open_database
from staffcast.ledger.decisions import DecisionLog, new_ids
from tests.ledger.samples import count, decision


def test_ids_ascend_and_do_not_follow_from_each_other():
    ids = new_ids(500) + new_ids(500)
    assert ids == sorted(ids)
    assert all(re.fullmatch("[0-9a-f]{32}", each) for each in ids)
    assert len({each[-12:] for each in ids}) == 1000
    assert new_ids(0) == []


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
@given(st.none() | st.text(st.characters(codec="utf-8", exclude_characters="\0")), st.text())
def test_a_decision_comes_back_as_recorded(log, who, text):
    made = decision(who, inputs={"department": text}, as_of=date(2026, 6, 30))
    log.record([made])
    assert log.get(made.id) == made


def test_batches_of_any_size_are_stored_whole_and_in_order(log):
    made = []
    for size in (0, 1, 17, 33, 999, 2049):
        log.record(batch := [decision(f"E-{number}") for number in range(size)])
        made += batch
    stored = log.recent_inputs("performance", 1, 10_000)
    assert [each.answer for each in stored] == [each.answer for each in reversed(made)]
    assert count(log) == len(made)


@pytest.mark.parametrize("size", [3, 2100])
def test_a_failed_batch_stores_nothing_and_quotes_nothing(log, size):
    batch = [decision("Ada Lovelace") for _ in range(size)]
    with pytest.raises(UnavailableError) as failure:
        log.record([*batch, batch[0]])
    assert "Ada" not in str(failure.value)
    assert batch[0].id not in str(failure.value)
    assert count(log) == 0
    log.record(batch)
    assert count(log) == size


@pytest.mark.parametrize("unknown", ["0" * 32, "", "a\0b", "\udcff", "' OR 1=1 --"])
def test_an_unknown_decision_is_not_found(sqlite_log, unknown):
    sqlite_log.record([decision()])
    with pytest.raises(NotFoundError):
        sqlite_log.get(unknown)


def test_traffic_is_one_models_real_requests(log):
    wanted = [decision(inputs={"memory": level}) for level in (1, 2, 3)]
    log.record(
        [*wanted, decision(route="what-if"), decision(version=2), decision(task="attrition")]
    )
    assert list(log.recent_inputs("performance", 1, 2)) == [wanted[2], wanted[1]]


def test_threads_and_connections_write_at_once(log, url):
    with closing(DecisionLog(open_database(url))) as other, ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda each: each.record([decision(), decision()]), [log, other] * 100))
    assert count(log) == 400


def test_a_lock_held_too_long_is_unavailable_until_it_is_released(sqlite_log, monkeypatch):
    monkeypatch.setattr(sqlite_file, "PATIENCE", 0.05)
    with closing(sqlite3.connect(sqlite_log.engine.url.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(UnavailableError, match="locked"):
            sqlite_log.record([decision()])
        with pytest.raises(UnavailableError):
            sqlite_log.ping()  # though a read would succeed
    sqlite_log.ping()
    sqlite_log.record([decision()])
    assert count(sqlite_log) == 1


def test_a_writer_waits_for_a_long_job_that_is_still_writing(sqlite_log, monkeypatch):
    monkeypatch.setattr(sqlite_file, "PATIENCE", 0.05)
    path = sqlite_log.engine.url.database
    with closing(sqlite3.connect(path)) as run, ThreadPoolExecutor(1) as threads:
        run.execute("BEGIN IMMEDIATE")
        os.utime(f"{path}-wal", (time.time() + 60,) * 2)  # as if written to all along
        waiting = threads.submit(sqlite_log.record, [decision()])
        time.sleep(0.3)
        run.commit()
        waiting.result()
    assert count(sqlite_log) == 1


def test_a_frozen_server_times_out_and_is_used_again_afterwards(postgres, monkeypatch):
    with closing(DecisionLog(open_database(postgres.new_database()))) as log:
        log.record([decision()])
        with monkeypatch.context() as patch, postgres.frozen():
            patch.setattr("staffcast.ledger.postgres._Connection.patience", 1.1)
            with pytest.raises(UnavailableError, match="timeout"):
                log.record([decision()])
        log.record([made := decision()])
        assert log.get(made.id) == made


def test_a_restart_between_two_calls_goes_unnoticed(postgres):
    with closing(DecisionLog(open_database(postgres.new_database()))) as log:
        log.record([decision()])
        log.ping()
        with postgres.stopped():
            pass
        log.record([decision()])
        assert count(log) == 2
