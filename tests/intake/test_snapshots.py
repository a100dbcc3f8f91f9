from datetime import date

import polars as pl
import pytest

from staffcast.errors import InputError
from staffcast.inference.files import FileScorer
from staffcast.intake.options import IntakeOptions
from staffcast.tables import delimited
from tests.support.bundles import EXAMPLES
from tests.support.staff import as_csv

PERSON = EXAMPLES["attrition"] | {"hire_date": "2020-02-03"}
ROSTERS = {"2023-12-31": range(40), "2024-03-31": range(10, 45), "2024-06-30": range(20, 50)}


def snapshots(header="Snapshot Date"):
    return [
        {"Worker ID": f"E{who}", header: day, **PERSON}
        for day, people in ROSTERS.items()
        for who in people
    ]


def scored(roster):
    return sorted(int(who[1:]) for who in roster.ids.at(roster.people))


@pytest.mark.parametrize("header", ["Snapshot Date", "when"])
@pytest.mark.parametrize(
    ("day", "people"), [("2024-05-01", range(10, 45)), ("2027-01-01", range(20, 50))]
)
def test_the_latest_roster_up_to_the_day_is_scored(model, header, day, people):
    intake, options = model().intake, IntakeOptions(day=date.fromisoformat(day))
    rows = snapshots(header)[::-1]
    for roster in (intake.file(as_csv(rows), options), intake.records(rows, options)):
        assert scored(roster) == list(people)
        assert roster.skipped().already_left == people.start


@pytest.mark.parametrize(
    "labels",
    [
        {"STATUS_YEAR": [2022, 2023, 2024]},
        {"Fiscal Year": ["FY22", "FY23", "FY24"]},
        {"Period": [202311, 202312, 202401]},
        {"Monat": ["Nov-23", "Dez-23", "Jan-24"]},
        {"Quarter": ["Q3 2023", "2023-Q4", "Q1 FY24"]},
        {"DateKey": [20231130, 20231231, 20240131]},
        {"Month": [11, 12, 1], "Year": [2023, 2023, 2024]},
        {"Year": [2024, 2024, 2024], "Month": ["January", "February", "March"]},
    ],
)
def test_rosters_may_be_labelled_by_period(model, labels):
    rows = [
        {"Worker ID": f"E{who}", **PERSON, **{header: labels[header][at] for header in labels}}
        for at, people in enumerate(ROSTERS.values())
        for who in people
    ]
    intake, options = model().intake, IntakeOptions(day=date(2024, 6, 30))
    for roster in (intake.file(as_csv(rows[::-1]), options), intake.records(rows, options)):
        assert scored(roster) == list(range(20, 50))


def test_the_dates_of_courses_are_no_rosters(model):
    rows = [
        {"Worker ID": f"E{who}", "Course taken": f"2024-0{1 + (who + gap) % 9}-01", **PERSON}
        for who in range(90)
        for gap in (0, 4)
    ]
    assert len(model().intake.records(rows, IntakeOptions()).people) == 90


def test_a_leavers_extra_row_is_no_roster_and_still_tells_that_they_left(model):
    rows = [row | {"status": "Active"} for row in snapshots()]
    rows.append(rows[-1] | {"Snapshot Date": "2024-07-15", "status": "Terminated"})
    roster = model().intake.records(rows, IntakeOptions(day=date(2024, 8, 1)))
    assert scored(roster) == list(range(20, 49))


def test_with_leavers_each_person_is_scored_once(model):
    options = IntakeOptions(day=date(2024, 8, 1), include_leavers=True)
    assert scored(model().intake.records(snapshots(), options)) == list(range(50))


def test_a_day_before_the_first_snapshot_is_refused(model):
    with pytest.raises(InputError, match="first snapshot is of 2023-12-31"):
        model().intake.records(snapshots(), IntakeOptions(day=date(2023, 1, 1)))


def test_a_file_lists_each_person_once_and_a_list_answers_every_record(model):
    rows = [PERSON | {"employee_id": who} for who in ("A1", "B1", "A1", None, None)]
    predictor = model()
    framed = predictor.predict(pl.DataFrame(rows))
    assert framed["probability"].is_null().to_list() == [True, False, False, False, False]
    assert framed["skipped"][0].startswith("Repeated")
    assert all("probability" in result for result in predictor.predict(rows))


def test_a_leavers_older_row_is_not_scored_but_a_second_job_is(model):
    rows = [("A1", "Active", None), ("A1", "Terminated", "2023-05-17")]
    rows += [("B1", "Active", None), ("B1", "Active", "2023-05-17")]
    people = [PERSON | {"id": who, "status": status, "exit date": day} for who, status, day in rows]
    found = model().predict(pl.DataFrame(people))
    assert found["probability"].is_not_null().to_list() == [False, False, True, False]


def test_snapshots_are_noticed_although_no_piece_of_the_file_repeats_anyone(
    model, tmp_path, monkeypatch
):
    monkeypatch.setattr(delimited, "_BLOCK_CHARACTERS", 2000)
    days = ("2023-12-31", "2024-06-30")
    rows = [{"id": f"E{who}", "when": day, **PERSON} for day in days for who in range(400)]
    (tmp_path / "in.csv").write_bytes(as_csv(rows))
    tally = FileScorer(model(), tmp_path / "in.csv", IntakeOptions()).write(tmp_path / "out.csv")
    assert (tally.rows, tally.scored) == (800, 400)
    assert pl.read_csv(tmp_path / "out.csv")["probability"][400:].count() == 400
