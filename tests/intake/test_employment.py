from datetime import date

import polars as pl
import pytest

from staffcast.intake.options import IntakeOptions
from tests.support.bundles import EXAMPLES
from tests.support.staff import as_csv

DAY = date(2024, 6, 30)
PERSON = EXAMPLES["attrition"] | {"hire_date": "2020-02-03"}


def skipped(predictor, **cells):
    """Why the person is passed over, which a list and a frame must agree on."""
    [listed] = predictor.predict([PERSON | cells], as_of=DAY)
    framed = predictor.predict(pl.DataFrame([PERSON | cells]), as_of=DAY)
    assert (listed.get("skipped"), listed.get("error")) == framed["skipped", "error"].row(0)
    return listed.get("skipped") or listed.get("error") or ""


@pytest.mark.parametrize(
    ("cells", "why"),
    [
        ({"Termination Date": "2024-06-30"}, "exit date has passed"),
        ({"Austrittsdatum": "17.05.2023"}, "exit date has passed"),
        ({"Left": "2023-05-17"}, "exit date has passed"),
        ({"status": "Terminated"}, "status or outcome"),
        ({"status": "Terminated", "exit_date": None}, "status or outcome"),
        ({"status": "Terminated", "exit_date": "2019-01-01"}, "status or outcome"),
        ({"End Date": "2023-05-17"}, "exit date has passed"),
        ({"Date of Resignation": "2023-05-17"}, "exit date has passed"),
        ({"EMPL_STATUS": "T"}, "status or outcome"),
        ({"Active Status": 0}, "status or outcome"),
        ({"Active Status": "Inactive"}, "status or outcome"),
        ({"STAT2": 0}, "status or outcome"),
        ({"Attrition": "Yes"}, "status or outcome"),
        ({"left": 1}, "status or outcome"),
        ({"active": False}, "status or outcome"),
        ({"hire_date": "2024-07-01"}, "Not yet hired"),
        ({"hire_date": "2201-03-04"}, "hire_date: expected"),
        ({"exit_date": "soon"}, "--blank"),
    ],
)
def test_who_is_passed_over(model, cells, why):
    assert why in skipped(model(), **cells)


@pytest.mark.parametrize(
    "cells",
    [
        {"exit_date": "2024-07-01", "status": "Terminated", "left": 1},
        {"exit_date": "2019-01-01"},
        {"exit_date": "2021-01-01", "Rehire Date": "2022-01-01"},
        {"exit_date": "1/1/1900"},
        {"exit_date": "Active"},
        {"exit_date": False},
        {"Resignation Date": "2024-06-01", "Last Working Day": "2024-08-31"},
        {"End Date": "2023-12-31", "Termination Date": None},
        {"status": "Retired - Rehired"},
        {"status": "On leave", "left": 0, "active": 1},
        {"Marital Status": "Separated", "Contract End Date": "2023-01-01"},
        {"hire_date": "2024-06-30"},
    ],
)
def test_who_is_still_employed(model, cells):
    assert skipped(model(), **cells) == ""


@pytest.mark.parametrize(
    ("statuses", "left"),
    [(["A", "T", "L", "P"], ["T"]), (["Active", "Term"], ["Term"]), (["P", "T"], [])],
)
def test_a_status_code_is_read_beside_the_others(model, statuses, left):
    answers = model().predict([PERSON | {"Status": each} for each in statuses], as_of=DAY)
    assert [s for s, answer in zip(statuses, answers, strict=True) if "skipped" in answer] == left


def test_the_end_of_a_survey_is_no_exit(model):
    times = {"StartDate": "2024-05-01 10:00:00", "EndDate": "2024-05-01 10:12:00"}
    [answer] = model(task="performance").predict([EXAMPLES["performance"] | times], as_of=DAY)
    assert "probability" in answer


def test_the_models_own_columns_count_under_any_header(model):
    dated = model(exit_header="Finito")
    assert "exit date has passed" in skipped(dated, finito="2023-05-17")
    labelled = model({"target": "Kept", "positive": ["no"]})
    assert [bool(skipped(labelled, kept=value)) for value in ("No", 0, "Yes")] == [1, 1, 0]


def test_leavers_are_scored_when_asked_for_and_alone_with_a_warning(model):
    predictor, leaver = model(), PERSON | {"exit_date": "2023-05-17"}
    expected = predictor.predict(PERSON, as_of=DAY)["probability"]
    alone = predictor.predict(leaver, as_of=DAY)
    [listed] = predictor.predict([leaver], as_of=DAY, include_leavers=True)
    [framed] = predictor.predict(pl.DataFrame([leaver]), as_of=DAY, include_leavers=True).to_dicts()
    assert alone["probability"] == listed["probability"] == framed["probability"] == expected
    assert alone["warnings"] == listed["warnings"] == [framed["warnings"]]
    assert framed["warnings"].startswith("Already left")
    assert framed["skipped"] is None


def test_a_heading_keeps_its_place_and_counts_as_nobody(model):
    people = [{"employee_id": f"E{number:03}"} | PERSON for number in range(12)]
    heading = dict.fromkeys(people[0]) | {"employee_id": "Sales (12)", "salary": 648_000}
    roster = model().intake.file(as_csv([heading, *people]), IntakeOptions(day=DAY))
    assert (len(roster), roster.people.tolist()) == (13, list(range(1, 13)))
    assert list(roster.skipped().reasons.values()) == [1]


@pytest.mark.parametrize(("other", "scored"), [("Married", 2), ("Active", 1)])
def test_separated_is_read_by_the_company_that_it_keeps(model, other, scored):
    people = [PERSON | {"Status": status} for status in ("Separated", other)]
    assert len(model().intake.records(people, IntakeOptions(day=DAY)).people) == scored
