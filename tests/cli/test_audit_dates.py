import json

import pytest
from typer.testing import CliRunner

from staffcast.bundle.reading import Reading
from staffcast.cli import app
from staffcast.errors import InputError
from tests.support.bundles import publish
from tests.support.staff import as_csv, staff

# How many people, and their hire date, exit date and reason. Sixty are employed on 2020-06-30.
HISTORY = [
    (36, "2015-01-01", None, None),
    (12, "2015-01-01", "2020-09-30", "Resigned: better pay"),
    (6, "2015-01-01", "2021-06-30", "Retired"),
    (6, "2015-01-01", "2021-12-31", "Resigned"),
    (7, "2015-01-01", "2020-06-30", "Resigned"),
    (9, "2020-07-01", None, None),
]
ROSTER = [
    record
    for count, hired, gone, why in HISTORY
    for record in staff(count, sex="F", hire_date=hired, gone_on=gone, why=why)
]


@pytest.fixture
def audit(store, tmp_path):
    def run(records, *options, **trained):
        version = publish(store, "attrition", **trained)
        (tmp_path / "staff.csv").write_bytes(as_csv(records))
        arguments = ["audit", "attrition", tmp_path / "staff.csv", "--group", "sex", "--json"]
        arguments += ["--models", store.root, "--version", version, *options]
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        answer = json.loads(result.stdout)
        errors = answer["tables"][0]["groups"][0]["errors"]
        leavers = errors and round(errors["actual_rate"] * errors["outcomes"])
        return answer["day"], answer["rows"], leavers

    return run


@pytest.mark.parametrize(
    ("options", "leavers"),
    [
        ([], 18),
        (["--horizon", "6m"], 12),
        (["--exit-reason", "why", "--resignation", "Retired"], 6),
    ],
)
def test_outcomes_are_exits_within_the_horizon_of_those_employed(audit, options, leavers):
    dates = ["--hired", "hire_date", "--exited", "gone_on", "--as-of", "2020-06-30"]
    assert audit(ROSTER, *dates, *options) == ("2020-06-30", 60, leavers)


def test_the_models_own_definition_of_leaving_needs_no_options(audit):
    trained = {
        "exit_header": "Gone on",
        "reading": Reading(exit_reason="Why", resignation=("Resigned",)),
    }
    assert audit(ROSTER, "--as-of", "2020-06-30", **trained) == ("2020-06-30", 60, 12)
    assert audit(ROSTER, "--as-of", "2021-07-01", **trained) == ("2021-07-01", 51, None)


@pytest.mark.parametrize("as_of", [[], ["--as-of", "2021-12-31"]])
def test_with_the_day_of_the_export_the_last_whole_horizon_is_audited(audit, as_of):
    assert audit(ROSTER, "--exited", "gone_on", *as_of) == ("2020-12-31", 57, 12)


@pytest.mark.parametrize("as_of", [[], ["--as-of", "2020-06-30"]])
def test_without_exit_dates_a_leaver_is_missing_from_the_next_roster(audit, as_of):
    rosters = {"2019-06-30": range(50), "2020-06-30": range(5, 55), "2021-04-30": range(13, 70)}
    records = [
        staff(1, person, sex="F", employee_id=f"E{person}", taken=day)[0]
        for day, people in rosters.items()
        for person in people
    ]
    assert audit(records, "--snapshot-date", "taken", *as_of) == ("2020-06-30", 50, 8)


def test_a_move_from_one_job_to_the_next_is_no_exit(audit):
    people = [record | {"employee_id": f"E{at}"} for at, record in enumerate(ROSTER)]
    next_jobs = [record | {"hire_date": "2020-10-01", "gone_on": None} for record in people[36:41]]
    dates = ["--exited", "gone_on", "--as-of", "2020-06-30"]
    assert audit(people + next_jobs, *dates) == ("2020-06-30", 60, 18 - 5)


@pytest.mark.parametrize(
    ("options", "trained", "message"),
    [
        (["--exited", "gone_on"], {"horizon_months": None}, "trained without dates"),
        (["--exited", "gone_on", "--target", "why"], {}, "one of the two"),
        (["--exited", "gone_on", "--exit-reason", "why"], {}, "go together"),
        (["--hired", "hire_date"], {}, "does not say when anyone left"),
        (["--exited", "gone_on", "--exit-reason", "why", "--resignation", "Quit"], {}, "never"),
    ],
)
def test_a_mistake_is_named(audit, options, trained, message):
    with pytest.raises(InputError, match=message):
        audit(ROSTER, *options, **trained)
