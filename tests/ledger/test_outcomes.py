"""From a file of outcomes to the comparison, on both databases."""

import random
from datetime import UTC, date, datetime, timedelta

import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

from staffcast.analysis.track_record import track_record
from staffcast.decisions.outcomes import Columns, read_file, read_rows
from staffcast.errors import InputError
from staffcast.ledger import outcomes
from staffcast.ledger.outcomes import Outcome, clear_outcomes, read_outcomes, store_outcomes
from staffcast.tables.reader import read_table
from tests.ledger.samples import decision

AS_OF = date(2026, 6, 30)


def ago(days):
    return datetime.now(UTC).date() - timedelta(days)


def from_file(task, text, **columns):
    return read_file(task, read_table(text.encode()), Columns(**columns), AS_OF)


def test_the_figures_agree_with_scikit_learn(log, monkeypatch):
    monkeypatch.setattr(outcomes, "_SCAN_ROWS", 70)
    draw = random.Random(0)
    chances = {f"E-{number}": round(draw.random(), 1) for number in range(100)}
    actual = {who: draw.random() < chance for who, chance in chances.items()}
    for who, chance in chances.items():
        answer = {"probability": chance, "band": "high" if chance > 0.6 else "low"}
        log.record(
            [
                decision(who, days_ago=40, route="what-if"),
                decision(who, days_ago=40, task="attrition"),
                decision(who, days_ago=30, answer=answer),
                decision(who, days_ago=20),  # asked again
                decision(who, days_ago=20, version=2),
                decision(who, days_ago=5, version=3),  # after the fact
            ]
        )
    loaded = [Outcome(who, ago(10), yes) for who, yes in [*actual.items(), ("unscored", True)]]
    store_outcomes(log.engine, "performance", loaded, "loader")
    first, second = track_record(log.engine, "performance").versions
    truth = [list(actual.values()), list(chances.values())]
    assert (first.compared, first.actual) == (100, sum(actual.values()) / 100)
    assert first.roc_auc == pytest.approx(roc_auc_score(*truth), abs=1e-4)
    assert first.brier == pytest.approx(brier_score_loss(*truth), abs=1e-4)
    assert first.bands["high"].compared == sum(chance > 0.6 for chance in chances.values())
    assert (second.version, second.predicted, second.roc_auc) == (2, 0.25, 0.5)


@pytest.mark.parametrize(
    ("horizon", "scored", "history", "actual"),
    [
        ("12 months", 400, [(100, True)], 1),
        ("12 months", 400, [(300, False), (100, True)], 1),
        ("12 months", 400, [(10, True)], 0),  # they left after the horizon
        ("12 months", 400, [(10, False)], 0),
        ("12 months", 400, [(100, False)], None),  # last seen before it ended
        ("12 months", 200, [(100, True)], None),  # those who stay cannot be counted yet
        ("none", 200, [(150, False), (100, True)], 1),
        ("none", 200, [(100, False)], 0),
    ],
)
def test_an_exit_counts_within_the_horizon(sqlite_log, horizon, scored, history, actual):
    people = [f"E-{number}" for number in range(5)]
    asked = {"task": "attrition", "answer": {"horizon": horizon}}
    sqlite_log.record(
        [decision(who, days_ago=age, **asked) for age in (scored, 120) for who in people]
    )
    loaded = [Outcome(who, ago(days), left) for who in people for days, left in history]
    store_outcomes(sqlite_log.engine, "attrition", [*loaded, Outcome("x", ago(0), False)], "me")
    (record,) = track_record(sqlite_log.engine, "attrition").versions
    assert (record.actual, record.compared + record.waiting) == (actual, 5)


def test_too_few_people_give_no_figures(sqlite_log):
    sqlite_log.record([decision()])
    store_outcomes(sqlite_log.engine, "performance", [Outcome("E-1", ago(0), True)], "loader")
    (record,) = track_record(sqlite_log.engine, "performance").versions
    assert (record.compared, record.actual, record.brier, record.roc_auc) == (1, None, None, None)


def test_loading_again_corrects_and_never_doubles(log):
    first = [Outcome("E-1", AS_OF, True), Outcome("E-2", AS_OF, True)]
    second = [first[0], Outcome("E-2", AS_OF, False)]
    assert [store_outcomes(log.engine, "performance", e, "me") for e in (first, second)] == [2, 1]
    assert sorted(read_outcomes(log.engine, "performance")) == second
    assert [clear_outcomes(log.engine, task) for task in ("attrition", "performance")] == [0, 2]
    assert track_record(log.engine, "performance").outcomes == 0


def test_a_file_is_read_as_people_write_it():
    text = "Staff No;Rating;Date\n007;Exceeds;13/01/2026\n8;meets;02/01/2026\n9;Below;\n10;;\n"
    columns = {"id": "staff_no", "target": "rating", "positive": ["Meets", "Exceeds"]}
    assert from_file("performance", text, **columns) == [
        ("007", date(2026, 1, 13), True),
        ("8", date(2026, 1, 2), True),
        ("9", AS_OF, False),
    ]


def test_exit_dates_are_outcomes():
    text = "Employee ID,Left\nA,2026-03-01\nB,0000-00-00\nC,\nD,2026-08-01\n"
    assert from_file("attrition", text, exited="Left") == [
        ("A", date(2026, 3, 1), True),
        *((who, AS_OF, False) for who in "BCD"),
    ]


@pytest.mark.parametrize(
    ("rows", "columns", "message"),
    [
        ("A,yes,", {}, "row 2: someone who left needs the `date`"),
        ("A,no,\nB,Resigned,", {}, "row 3: expected yes or no"),
        (",no,2026-01-01", {}, "expected an employee id"),
        ("A,no,2090-01-01", {}, "in the future"),
        ("A,no,01/02/2026", {}, "day or the month"),
        ("A,no,2026-01-01\nA,yes,2026-01-01", {}, "row 3: contradicts"),
        ("A,no,", {"positive": ["no", "Gone"]}, "is in no row"),
        ("A,,\nA,,2026-01-01", {"exited": "date"}, "row 3: this person has rows with and without"),
        ("A,no,", {"date": "When"}, "no column When"),
        ("A,no,soon", {"exited": "date"}, "row 2: expected a date"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(rows, columns, message):
    with pytest.raises(InputError, match=message):
        from_file("attrition", f"employee_id,outcome,date\n{rows}\n", **columns)


def test_a_number_and_its_text_are_one_person():
    assert len(read_rows("performance", [("", 1042, True, None), ("", " 1042", "yes", None)])) == 1
