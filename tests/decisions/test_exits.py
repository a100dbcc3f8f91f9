"""Monthly runs, whose exports supply the outcomes of the runs before them."""

import random
from datetime import date, timedelta

import numpy as np
import pytest

from staffcast.analysis.track_record.record import track_record
from staffcast.bundle.reading import Reading
from staffcast.decisions.exits import news_in_export
from staffcast.decisions.recorder import as_decisions
from staffcast.inference.horizons import within
from staffcast.inference.predictor import Predictor
from staffcast.intake.options import IntakeOptions
from staffcast.ledger.outcomes import held_outcomes
from staffcast.ledger.people import erase_person, export_person
from staffcast.ledger.runs import Run, record_run, scores_of
from staffcast.values.horizons import add_months
from tests.support.bundles import publish

START = date(2025, 1, 31)
HEADERS = "Employee ID,Hire Date,Exit date,Why,Satisfaction,Salary,OverTime,Department"
RESIGNATIONS = {
    "outcome": "the person resigns within 12 months",
    "reading": Reading(exit_reason="Why", resignation=("Resigned",)),
}


def run(log, store, month, staff, version=1):
    """`staff` has each person's hire date, exit date and reason."""
    predictor = Predictor(store.open("attrition", version))
    options = IntakeOptions(day=add_months(START, month))
    rows = [
        f"{who},{hired},{left or ''},{why},0.{who % 10},50000,no,IT"
        for who, (hired, left, why) in staff.items()
    ]
    text = "\n".join([HEADERS, *rows])
    roster = predictor.intake.file(text.encode(), options)
    news = news_in_export(log.engine, store, predictor.manifest, roster, options)
    records = roster.records(roster.people)
    answers = predictor.answer(records)
    made = as_decisions(predictor, records, answers, ["me"] * len(records), "run", roster.day)
    header = Run("attrition", roster.day, version, predictor.bundle.digest, 12, text, {})
    return record_run(log.engine, header, made, news.changes)[0], news


def employed(count):
    return dict.fromkeys(range(count), (date(2020, 1, 1), None, ""))


def exits(log):
    held = held_outcomes(log.engine, "attrition").values()
    return sorted((int(each.employee_id), str(each.day)) for each in held if each.happened)


def test_the_track_record_matches_a_calculation_from_the_roster(log, store):
    draw, staff = random.Random(0), {}
    for who in range(300):
        hired = START + timedelta(draw.randrange(-900, 300))
        left = hired + timedelta(draw.randrange(1, 1500))
        staff[who] = hired, left, draw.choice(["Resigned - pay", "Resigned", "Retired"])
    publish(store, "attrition", **RESIGNATIONS)
    runs = [run(log, store, month, staff, 1 + month % 2)[0] for month in (0, 1, 4, 7, 12, 13)]
    record = track_record(log.engine, store, "attrition")
    assert [[each.months for each in found.horizons] for found in record.runs] == [
        [1, 3, 6, 12], [1, 3, 6, 12], [1, 3, 6, 9], [1, 3, 6], [1], [],
    ]  # fmt: skip
    for logged, found in zip(runs, record.runs, strict=True):
        day, manifest = logged.as_of, store.open("attrition", logged.version).manifest
        present = [who for who, (hired, left, _) in staff.items() if hired <= day < left]
        scores = scores_of(log.engine, logged)
        chances = np.array([scores[str(who)].probability for who in present])
        for each in found.horizons:
            gone = [
                staff[who][2] for who in present if staff[who][1] <= add_months(day, each.months)
            ]
            counted = [why for why in gone if logged.version == 1 or why != "Retired"]
            assert (each.compared, each.happened, each.waiting) == (len(present), len(counted), 0)
            predicted = within(manifest, each.months, chances, day=day).mean()
            assert each.predicted == pytest.approx(predicted, abs=1e-4)
        assert found.compared == (len(present) if logged in runs[:2] else 0)
    assert [each.happened for each in record.versions] == [e.happened for e in record.runs[:2]]
    earlier = track_record(log.engine, store, "attrition", until=runs[1].as_of)
    assert [each.horizons for each in earlier.runs] == [record.runs[0].horizons[:1], []]


def test_in_exports_of_current_staff_the_missing_have_left(sqlite_log, store):
    publish(store, "attrition", **RESIGNATIONS)
    run(sqlite_log, store, 0, employed(40))
    run(sqlite_log, store, 1, employed(38), version=2)
    _, news = run(sqlite_log, store, 2, employed(35))
    assert (news.exits, "3 people" in news.warnings[0]) == (3, True)
    any_exit, resignations, _ = track_record(sqlite_log.engine, store, "attrition").runs
    assert [(each.compared, each.happened) for each in any_exit.horizons] == [(40, 2), (40, 5)]
    assert [(each.unclear, each.actual) for each in resignations.horizons] == [(3, None)]
    run(sqlite_log, store, 3, employed(35) | {39: employed(1)[0]})  # it was an omission
    assert [who for who, _ in exits(sqlite_log)] == [35, 36, 37, 38]


@pytest.mark.parametrize(
    ("later", "warning", "left"),
    [
        (employed(20), "only part of the staff", []),
        (employed(38) | {0: (START, date(2025, 2, 3), "")}, "other leavers", [(0, "2025-02-03")]),
    ],
)
def test_otherwise_the_missing_are_not_judged(sqlite_log, store, later, warning, left):
    run(sqlite_log, store, 0, employed(40))
    assert warning in run(sqlite_log, store, 1, later)[1].warnings[0]
    assert exits(sqlite_log) == left
    [month] = track_record(sqlite_log.engine, store, "attrition").runs[0].horizons
    assert (month.compared, month.waiting) == (len(later), 40 - len(later))


def test_corrected_files_correct_exits_and_never_bring_back_the_erased(sqlite_log, store):
    def leaving(day, *people):
        return dict.fromkeys(people, (date(2020, 1, 1), date(2025, 2, day), "Resigned"))

    run(sqlite_log, store, 0, employed(6))
    wrong = employed(6) | leaving(10, 0, 1, 2, 3)
    assert [run(sqlite_log, store, 1, wrong)[1].exits for _ in range(2)] == [4, 0]
    erase_person(sqlite_log.engine, "3", key="officer")
    run(sqlite_log, store, 1, employed(6) | leaving(10, 0, 3) | leaving(12, 1))
    assert exits(sqlite_log) == [(0, "2025-02-10"), (1, "2025-02-12")]
    assert not any(export_person(sqlite_log.engine, "3").values())
    run(sqlite_log, store, 4, employed(6) | {0: (date(2025, 4, 1), None, "")})  # 0 was rehired
    assert (0, "2025-02-10") in exits(sqlite_log)
