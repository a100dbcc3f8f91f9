from datetime import date

import pytest
from sqlalchemy import func, select

from staffcast.errors import InputError
from staffcast.ledger import outcomes, tables
from staffcast.ledger.database import transaction
from staffcast.ledger.overrides import Override, add_override
from staffcast.ledger.people import export_person
from tests.ledger.samples import decision, found_in, keep_outcomes


def rows(log, column):
    with transaction(log.engine) as connection:
        return connection.scalar(select(func.count(column)))


def test_only_what_is_older_expires_whatever_order_it_came_in(log, monkeypatch):
    ages = [-400, 29, 31, 0, 500, 2]  # the first from a clock that was set wrong
    made = [decision(days_ago=age) for age in ages]
    for each in made:
        log.record([each])
        add_override(log.engine, each, Override(band="low", reason="Checked."), "officer")
    for age in (31, 29):
        monkeypatch.setattr(outcomes, "now", lambda age=age: tables.now() - age * tables.DAY)
        loaded = [outcomes.Outcome("E-1", date(2020, 1, age), True)]
        keep_outcomes(log, "performance", loaded)
    assert [log.expire(10**9), log.expire(30), log.expire(30)] == [0, 2, 0]
    held = export_person(log.engine, "E-1")
    kept = [each.id for each, age in zip(made, ages, strict=True) if age < 30]
    assert [each["prediction_id"] for each in held["decisions"]] == kept
    assert [each["date"] for each in held["outcomes"]] == ["2020-01-29"]
    assert rows(log, tables.overrides.c.reason) == len(kept)


def test_expired_rows_do_not_pile_up(log):
    log.record([decision(days_ago=9) for _ in range(4500)] + [decision()])
    assert log.expire(1) == 4500
    assert rows(log, tables.decisions.c.seq) == 1001


def test_expired_values_leave_the_sqlite_files(sqlite_log, tmp_path):
    sqlite_log.record([decision("Lovelace", days_ago=9), decision("Noether")])
    sqlite_log.expire(5)
    assert found_in(tmp_path, "Lovelace|Noether") == {"Noether"}


def test_a_period_of_no_days_is_refused(sqlite_log):
    with pytest.raises(InputError):
        sqlite_log.expire(0)
