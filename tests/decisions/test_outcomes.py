"""From a file of outcomes to the comparison."""

import random
from datetime import date, timedelta

import pytest
from sklearn.metrics import brier_score_loss, roc_auc_score

from staffcast.analysis.track_record.record import track_record
from staffcast.bundle.reading import Reading
from staffcast.bundle.store import ModelStore
from staffcast.decisions.outcome_rows import OutcomeRow
from staffcast.decisions.outcomes import OutcomeColumns, OutcomeLoader
from staffcast.errors import InputError
from staffcast.intake.options import IntakeOptions
from staffcast.ledger import decisions, segments
from staffcast.ledger.outcomes import Outcome, clear_outcomes, held_outcomes
from staffcast.ledger.people import erase_person
from tests.ledger.samples import decision, keep_outcomes
from tests.support.bundles import publish

AS_OF = date(2026, 6, 30)
RESIGNS = "the person resigns within 12 months"


def ago(days):
    return date.today() - timedelta(days)


@pytest.fixture
def load(sqlite_log, tmp_path):
    """Loads a file about people A to H, 007, 8, 9 and 10, and returns all that is then held."""

    def load(task, text, store=None, id_column=None, **columns):
        store = store or ModelStore(tmp_path / "none")
        loader = OutcomeLoader(sqlite_log.engine, store, task, "me")
        options = IntakeOptions(day=AS_OF, id_column=id_column)
        load.counts = loader.file(text.encode(), OutcomeColumns(**columns), options)
        held = sorted(held_outcomes(sqlite_log.engine, task).values())
        return [(each.employee_id, str(each.day), each.happened) for each in held]

    people = [*"ABCDEFGH", "007", "8", "9.0", "10"]
    for task in ("attrition", "performance"):
        sqlite_log.record([decision(who, task=task, as_of=date(2025, 1, 31)) for who in people])
    return load


def score(log, store, version, people, day, horizon="12 months"):
    model = {"task": "attrition", "version": version, "as_of": day}
    model["digest"] = store.open("attrition", version).digest
    log.record([decision(who, answer={"horizon": horizon}, **model) for who in people])


def test_the_figures_agree_with_scikit_learn(log, store, monkeypatch):
    monkeypatch.setattr(decisions, "SEGMENT_ROWS", 20)
    monkeypatch.setattr(segments, "_SEGMENTS_PER_QUERY", 3)
    draw = random.Random(0)
    chances = {f"E-{number}": round(draw.random(), 1) for number in range(100)}
    actual = {who: draw.random() < chance for who, chance in chances.items()}
    for who, chance in chances.items():
        answer = {"probability": chance, "band": "high" if chance > 0.6 else "low"}
        log.record(
            [
                decision(who, days_ago=40, route="what-if"),
                decision(who, days_ago=40, task="attrition"),
                decision(who, days_ago=20),  # asked again
                decision(who, as_of=ago(30), answer=answer),
                decision(who, days_ago=20, version=2),
                decision(who, days_ago=5, version=3),  # after the fact
            ]
        )
    keep_outcomes(log, "performance", [Outcome(who, ago(10), yes) for who, yes in actual.items()])
    first, second = track_record(log.engine, store, "performance").versions
    truth = [list(actual.values()), list(chances.values())]
    assert (first.compared, first.actual) == (100, sum(actual.values()) / 100)
    assert first.roc_auc == pytest.approx(roc_auc_score(*truth), abs=1e-4)
    assert first.brier == pytest.approx(brier_score_loss(*truth), abs=1e-4)
    assert first.bands["high"].compared == sum(chance > 0.6 for chance in chances.values())
    assert (second.version, second.predicted, second.roc_auc) == (2, 0.25, 0.5)


@pytest.mark.parametrize(
    ("horizon", "scored", "history", "actual"),
    [
        ("12 months", "2025-02-28", [("2026-02-28", True)], 1),
        ("1 month", "2025-02-28", [("2025-03-31", True)], 1),  # a month's last day stays the last
        ("1 month", "2025-02-27", [("2025-03-28", True)], 0),
        ("12 months", "2025-02-28", [("2025-05-01", False), ("2025-09-01", True)], 1),
        ("12 months", "2025-02-28", [("2026-03-01", True)], 0),  # they left after the horizon
        ("12 months", "2025-02-28", [("2025-01-01", True), ("2026-02-28", False)], 0),
        ("12 months", "2025-02-28", [("2026-02-27", False)], None),  # last seen before it ended
        ("12 months", "2025-12-31", [("2026-02-01", True)], None),  # stayers cannot be counted yet
        ("none", "2025-12-31", [("2026-01-31", False), ("2026-02-01", True)], 1),
        ("none", "2025-12-31", [("2026-01-31", False)], 0),
    ],
)
def test_an_exit_counts_within_the_horizon(sqlite_log, store, horizon, scored, history, actual):
    day = date.fromisoformat(scored)
    for asked in (day + timedelta(2), day):
        score(sqlite_log, store, 1, "ABCDE", asked, horizon)
    loaded = [Outcome(who, date.fromisoformat(d), left) for who in "ABCDE" for d, left in history]
    keep_outcomes(sqlite_log, "attrition", [*loaded, Outcome("x", AS_OF, False)])
    (record,) = track_record(sqlite_log.engine, store, "attrition").versions
    assert (record.actual, record.compared + record.waiting) == (actual, 5)


def test_each_version_is_judged_by_its_own_definition_of_leaving(sqlite_log, store, load):
    for reading in (
        Reading(exit_reason="Why", resignation=("Resigned",)),
        Reading(exit_reason="Kind", resignation=("Voluntary",)),
        Reading(),  # format 1 saved no reasons
    ):
        publish(store, "attrition", outcome=RESIGNS, reading=reading)
    publish(store, "attrition", horizon_months=None, reading=Reading(target="Kind", positive=["x"]))
    for version in store.versions("attrition"):
        horizon = "none" if version == 5 else "12 months"
        score(sqlite_log, store, version, "ABCDEFGH", date(2025, 1, 31), horizon)
    text = (
        "Employee ID,Exit date,Why,Kind\nA,2025-03-01,Resigned - pay,Voluntary\n"
        "B,2025-03-01,Retired,Voluntary\nC,2025-03-01,Dismissed,X\nD,2025-03-01,,\n"
    ) + "".join(f"{who},,,\n" for who in "EFGH")

    def records(store):
        return track_record(sqlite_log.engine, store, "attrition").versions[1:]

    load("attrition", text, store)
    assert [each.happened for each in records(store)] == [4, 1, 2, None, 2]
    assert "--resignation" in records(store)[3].notes[0]
    load("attrition", text, store, exit_reason="Why", resignation=["Retired", "Resigned"])
    assert (records(store)[3].happened, records(store)[3].notes) == (2, [])
    without_models = records(ModelStore(store.root / "nowhere"))
    assert {each.actual for each in without_models} == {None}
    assert "--models" in without_models[0].notes[0]


def test_a_format_1_model_of_one_status_is_judged_by_that_status(sqlite_log, store, load):
    outcome = "the person leaves (Status (HR) is Resigned or Quit)"
    publish(store, "attrition", horizon_months=None, outcome=outcome)
    score(sqlite_log, store, 2, "ABCDEF", date(2025, 1, 31), "none")
    rows = ["A,2025-03-01,Resigned", "B,2025-03-01,Dismissed", *(f"{x},,Active" for x in "CDEF")]
    for header, happened in (("Other", None), ("Status (HR)", 1)):
        load("attrition", "\n".join([f"Employee ID,Exit date,{header}", *rows]), store)
        assert track_record(sqlite_log.engine, store, "attrition").versions[1].happened == happened


def test_too_few_people_give_no_figures(sqlite_log, store):
    sqlite_log.record([decision()])
    keep_outcomes(sqlite_log, "performance", [Outcome("E-1", ago(0), True)])
    (record,) = track_record(sqlite_log.engine, store, "performance").versions
    assert (record.compared, record.actual, record.happened, record.brier) == (1, None, None, None)


def test_loading_corrects_never_doubles_and_keeps_only_the_scored(log, store):
    def load(**results):
        rows = [OutcomeRow("", who, result, None) for who, result in results.items()]
        return loader().rows(rows, AS_OF)

    def loader():
        return OutcomeLoader(log.engine, store, "performance", "me")

    log.record([*map(decision, "ABCD"), decision("E", route="what-if")])
    assert load(A=True, B=True, C=True, E=True, F=True) == (5, 3, 2)
    erase_person(log.engine, "C", key="officer")
    assert load(A=True, B=False, C=True) == (3, 1, 1)
    slow = loader()
    erase_person(log.engine, "D", key="officer")
    slow.rows([OutcomeRow("", "D", True, None)], AS_OF)
    held = held_outcomes(log.engine, "performance").values()
    assert sorted(held) == [Outcome("A", AS_OF, True), Outcome("B", AS_OF, False)]
    assert [clear_outcomes(log.engine, task) for task in ("attrition", "performance")] == [0, 2]


def test_a_file_is_read_as_people_write_it(load):
    text = "Who;Rating;Date\n007;Exceeds;13/01/2026\n8.0;meets;02/01/2026\n9;Below;\n10;;\n"
    columns = {"id_column": "who", "target": "rating", "positive": ["Meets", "Exceeds"]}
    assert load("performance", text, **columns) == [
        ("007", "2026-01-13", True),
        ("8", "2026-01-02", True),
        ("9", "2026-06-30", False),
    ]


def test_stayers_are_not_stored_as_leavers(load, store):
    text = "Worker ID,stayed,Exit date\nA,yes,\nB,no,2026-03-01\n"
    right = [("A", "2026-06-30", False), ("B", "2026-03-01", True)]
    with pytest.raises(InputError, match="--positive"):
        load("attrition", text, target="stayed")
    assert load("attrition", text, target="stayed", positive=["no"]) == right
    reading = Reading(target="Stayed", positive=["0"])
    store.promote("attrition", publish(store, "attrition", horizon_months=None, reading=reading))
    assert load("attrition", text, store) == right
    assert ("C", "2026-06-30", True) in load("attrition", "Worker ID,stayed\nC,no\nD,yes\n", store)


def test_an_export_is_read_as_training_reads_it(load):
    text = """Employee ID,Hire date,Gone,Status
A,2020-01-01,2026-03-01,Terminated
B,2020-01-01,0000-00-00,Active
C,2020-01-01,2026-08-01,Active
D,2026-02-01,2025-05-31,Active
E,2020-01-01,2025-05-31,Terminated
E,2025-06-01,,Active
F,2020-01-01,2025-05-31,Terminated
F,2025-09-01,2026-01-31,Terminated
G,2020-01-01,,Terminated
Z,2020-01-01,2026-03-01,Terminated
"""
    held = load("attrition", text, exited="Gone")
    assert [(who, day) for who, day, left in held if left] == [
        ("A", "2026-03-01"),
        ("D", "2025-05-31"),
        ("F", "2025-05-31"),
        ("F", "2026-01-31"),
        ("G", "2026-06-30"),
    ]
    assert [who for who, _, left in held if not left] == list("BCDE")
    assert load.counts == (10, 9, 1)
    assert load("attrition", text, exited="Gone") == held
    corrected = "Employee ID,Hire date,Gone\nA,2020-01-01,\nG,2020-01-01,2026-04-01\n"
    held = load("attrition", corrected, exited="Gone")
    assert [each for each in held if each[0] in "AG"] == [
        ("A", "2026-06-30", False),
        ("G", "2026-04-01", True),
    ]


def test_whoever_drops_out_of_snapshots_has_left_by_the_next(load):
    rosters = {"2026-01-31": "ABCDEF", "2026-02-28": "ABCDE", "2026-03-31": "ABCD"}
    rows = "".join(f"{who},{day}\n" for day, people in rosters.items() for who in people)
    assert load("attrition", f"Employee ID,Snapshot date\n{rows}") == [
        *((who, "2026-03-31", False) for who in "ABCD"),
        ("E", "2026-02-28", False),
        ("E", "2026-03-31", True),
        ("F", "2026-01-31", False),
        ("F", "2026-02-28", True),
    ]


@pytest.mark.parametrize(
    ("rows", "columns", "message"),
    [
        ("A,yes,", {}, "row 2: someone who left needs the `date`"),
        ("A,no,\nB,Perhaps,", {}, "--positive"),
        ("A,no,\n,no,2026-01-01", {}, "row 3: expected an employee id"),
        ("A,no,2090-01-01", {}, "in the future"),
        ("A,no,01/02/2026", {}, "day or the month"),
        ("A,no,2026-01-01\nA,yes,2026-01-01", {}, "row 3: contradicts"),
        ("A,no,", {"positive": ["no", "Gone"]}, "never holds 'Gone'"),
        ("A,,\nA,,2026-01-01", {"exited": "date"}, "row 3: this person has rows with and without"),
        ("A,no,", {"date": "When"}, "no column When"),
        ("A,no,soon", {"exited": "date"}, "row 2: expected a date"),
        ("A,no,", {"exited": "date", "target": "outcome"}, "takes the place of"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(load, rows, columns, message):
    with pytest.raises(InputError, match=message):
        load("attrition", f"employee_id,outcome,date\n{rows}\n", **columns)


def test_a_file_that_says_nothing_of_leaving_is_not_taken_for_stayers(load):
    with pytest.raises(InputError, match="No column says who has left"):
        load("attrition", "employee_id,Gone\nA,2026-01-01\nB,\n")
