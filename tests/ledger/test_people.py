import random
import sqlite3
from contextlib import closing
from datetime import date
from itertools import count

import pytest

from staffcast.errors import InputError, NotFoundError, UnavailableError
from staffcast.ledger import decisions, sqlite
from staffcast.ledger.database import backend_of, open_database, transaction
from staffcast.ledger.outcomes import Outcome
from staffcast.ledger.overrides import Override, add_override
from staffcast.ledger.people import erase_person, export_person, list_receipts
from staffcast.ledger.tables import tag_of
from tests.ledger.samples import decision, found_in, keep_outcomes

NOTHING = {"decisions": [], "outcomes": [], "replies": []}


def log_everything(log, who):
    """Two decisions, an override and an outcome, each holding the id in every free text."""
    made = [decision(who, inputs={"team": f"of-{who}"}) for _ in range(2)]
    log.record(made)
    add_override(log.engine, made[0], Override(band="high", reason=f"Met {who}."), "officer")
    keep_outcomes(log, "performance", [Outcome(who, date(2026, 6, 30), True)])
    return made


def test_an_export_holds_everything_about_one_person_and_nothing_else(log, monkeypatch):
    monkeypatch.setattr(decisions, "SEGMENT_ROWS", 1)
    twin = next(f"E-{n}" for n in count(2) if tag_of(f"E-{n}") == tag_of("E-1"))
    made = log_everything(log, "E-1")
    log_everything(log, twin)
    log.record([decision(None), late := decision("E-1")])
    held = export_person(log.engine, "E-1")
    assert [each["prediction_id"] for each in held["decisions"]] == [e.id for e in (*made, late)]
    assert [len(each["overrides"]) for each in held["decisions"]] == [1, 0, 0]
    assert [(each["date"], each["outcome"]) for each in held["outcomes"]] == [("2026-06-30", True)]
    assert erase_person(log.engine, twin, key="officer").decisions == 2
    assert export_person(log.engine, "E-1") == held


def test_an_erasure_leaves_a_receipt_and_may_be_repeated(log):
    made = log_everything(log, "E-1")
    first, second = (erase_person(log.engine, "E-1", key="officer") for _ in range(2))
    assert (first[2:6], second[2:6]) == (("officer", 2, 1, 1), ("officer", 0, 0, 0))
    assert list_receipts(log.engine) == [first, second]
    assert export_person(log.engine, "E-1") == NOTHING
    assert list(log.recent_inputs("performance", 1, 10)) == []
    with pytest.raises(NotFoundError):
        log.get(made[0].id)
    with pytest.raises(NotFoundError):  # a reviewer who still had the page open
        add_override(log.engine, made[0], Override(prediction=True, reason="Late."), "officer")


def test_a_person_with_many_decisions_is_erased_whole(log):
    log.record([decision() for _ in range(2500)])
    assert erase_person(log.engine, "E-1", key="officer").decisions == 2500
    assert export_person(log.engine, "E-1") == NOTHING


@pytest.mark.parametrize("who", ["", "a\0b", "\udcff"])
def test_an_id_that_no_record_could_have_is_refused(sqlite_log, who):
    with pytest.raises(InputError):
        erase_person(sqlite_log.engine, who, key="officer")


def test_no_byte_of_the_erased_stays_in_the_sqlite_files(sqlite_log, tmp_path):
    """Rows of every size, with expiry and erasures in between, so that pages split and merge."""
    draw = random.Random(0)
    people = [f"person{number:04}x" for number in range(240)]
    for days_ago in range(24, 0, -1):
        sizes = draw.choices([0, 5, 30, 500], [40, 40, 19, 1], k=500)
        owners = zip(draw.choices(people, k=500), sizes, strict=True)
        sqlite_log.record(
            [decision(who, days_ago=days_ago, inputs={"note": who * n}) for who, n in owners]
        )
        sqlite_log.expire(days_ago + 12)
    for who in people[::3]:
        log_everything(sqlite_log, who)
    draw.shuffle(people)
    while people:
        assert found_in(tmp_path, "person[0-9]{4}x") == set(people)
        if len(people) == 120:
            with transaction(sqlite_log.engine) as connection:
                sqlite.vacuum(connection)  # it moves every row
        for _ in range(60):
            erase_person(sqlite_log.engine, people.pop(), key="officer")
    assert found_in(tmp_path, "person[0-9]|[0-9]xperson") == set()


def test_an_erasure_that_a_reader_holds_up_says_so(sqlite_log, tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite, "PATIENCE", 0.05)
    log_everything(sqlite_log, "Lovelace")
    with closing(sqlite3.connect(tmp_path / "log.db")) as backup:
        backup.execute("BEGIN").execute("SELECT * FROM decisions").fetchall()
        with pytest.raises(UnavailableError, match="not complete: repeat it"):
            erase_person(sqlite_log.engine, "Lovelace", key="officer")
    assert found_in(tmp_path, "Lovelace")
    assert [each.complete for each in list_receipts(sqlite_log.engine)] == [False]
    assert erase_person(sqlite_log.engine, "Someone else", key="officer").decisions == 0
    receipt = erase_person(sqlite_log.engine, "Lovelace", key="officer")
    assert receipt[3:] == (2, 1, 1, 0, True)
    assert list_receipts(sqlite_log.engine)[0] == receipt
    assert not found_in(tmp_path, "Lovelace")


def test_a_vacuum_clears_postgresqls_table_files(postgres):
    """Every test's schema is in the same folder, so no other test may use these ids."""
    with closing(decisions.DecisionLog(open_database(postgres.new_database()))) as log:

        def on_disk():
            with transaction(log.engine) as connection:
                connection.exec_driver_sql("CHECKPOINT")
            return found_in(postgres.data / "base", "E-vacuumed|E-spared")

        for who in ("E-vacuumed", "E-spared"):
            log_everything(log, who)
        with transaction(log.engine) as connection:
            connection.exec_driver_sql("ANALYZE")
        erase_person(log.engine, "E-vacuumed", key="officer")
        assert on_disk() == {"E-vacuumed", "E-spared"}  # as the receipt warns
        with transaction(log.engine) as connection:
            backend_of(log.engine).vacuum(connection)
        assert on_disk() == {"E-spared"}
