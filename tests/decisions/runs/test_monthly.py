"""What a run logs, and what it refuses."""

import json
from datetime import date, timedelta

import pytest

from staffcast.decisions.runs import monthly
from staffcast.errors import InputError, UnavailableError
from staffcast.ledger import retention
from staffcast.ledger.tables import DAY, now
from tests.ledger.samples import found_in
from tests.support.runs import FEBRUARY, JANUARY, MARCH, Office, people


def test_a_repeat_logs_nothing_twice_and_lists_the_same_decisions(tmp_path, store, url):
    office, records = Office(tmp_path, store, url), people(30)
    assert not office.run(records)["is_repeat"]
    first = office.listed()
    assert office.run(records[::-1], JANUARY, "--keep", "salary", by=None)["is_repeat"]
    assert office.logged() == 30
    for who, row in office.listed().items():
        assert row["prediction_id"] == first[who]["prediction_id"]

    row = first["00007"]
    logged = json.loads(office.command("decisions", "show", row["prediction_id"]).stdout)
    assert (logged["employee_id"], logged["as_of"], logged["route"]) == (
        "00007",
        "2025-01-31",
        "run",
    )
    assert (logged["probability"], logged["band"]) == (row["probability"], row["band"])
    assert logged["reasons"][0]["text"] == row["reason_1"]


def test_a_corrected_file_replaces_the_days_run(office):
    records = people(30)
    office.run(records)
    records[0]["satisfaction"] = 0.01
    summary = office.run(records)
    assert (summary["is_repeat"], len(summary["trend"]), office.logged()) == (False, 1, 60)


def test_a_repeat_does_not_bring_back_someone_who_was_erased(office):
    office.run(people(30))
    office.command("employees", "erase", "00003")
    summary = office.run(people(30))
    assert (office.logged(), len(office.listed())) == (29, 29)
    assert "00003" not in office.listed()
    assert "1 person erased" in summary["warnings"][0]


def test_a_run_applies_the_retention_period(office, monkeypatch):
    office.run(people(30))
    monkeypatch.setattr(retention, "now", lambda: now() + 40 * DAY)
    monkeypatch.setenv("STAFFCAST_RETENTION_DAYS", "30")
    assert (len(office.run(people(20), FEBRUARY)["trend"]), office.logged()) == (1, 20)


def test_names_and_kept_columns_reach_only_the_workbooks(office):
    records = people(40)
    for at, record in enumerate(records):
        record |= {"HR Partner": ("Maria Garcia", "John Smith")[at % 2], "Desk": "Window-seat"}
    summary = office.run(records, JANUARY, "--keep", "Desk", by="HR Partner")
    assert office.workbooks().keys() == {"Maria Garcia", "John Smith"}
    assert office.listed()["00000"]["Desk"] == "Window-seat"
    assert [each["groups"] for each in summary["forecasts"]] == [[]] * 3

    (office.folder / "data/summary.json").write_text(json.dumps(summary) + office.page())
    assert not found_in(office.folder / "data", "Quillfeather|Garcia|Smith|Window-seat")
    assert found_in(office.folder / "data", "00039")
    assert "00039" not in office.page()


def test_a_past_day_uses_nothing_that_came_after_it(tmp_path, store):
    then = people(60)
    for record in then[:6]:
        record["Exit Date"] = "2025-02-10"
    later = [dict(record) for record in then]
    for record in later[6:20]:
        record["Exit Date"] = "2025-03-05"

    def february(name, records, after):
        (tmp_path / name).mkdir()
        office = Office(tmp_path / name, store)
        for day in (JANUARY, *after):
            office.run(records, day)
        summary = office.run(records, FEBRUARY)
        return [summary[part] for part in ("totals", "trend", "checks", "forecasts")]

    replayed = february("replayed", later, [MARCH])
    assert replayed == february("at the time", then, [])
    assert [(check["months"], check["happened"]) for check in replayed[2]] == [(1, 6)]


def test_every_row_is_accounted_for(office):
    records = people(12, department="IT")
    records[0]["Exit Date"] = "2024-12-01"
    records[1]["hire_date"] = "2025-06-01"
    records[2]["salary"] = "plenty"
    records[3]["Employee ID"] = ""
    summary = office.run(records)
    passed_over = sum(summary["skipped"]["reasons"].values())
    assert (summary["totals"]["people"], passed_over, summary["skipped"]["rows"]) == (9, 2, 1)
    assert "No id for 1 person" in summary["warnings"][0]
    *scored, unreadable = office.workbooks()["IT"]
    assert (len(scored), office.logged()) == (9, 9)
    assert (unreadable["employee_id"], unreadable["rank"]) == ("00002", None)
    assert unreadable["error"].startswith("salary")
    assert "no id" in office.listed()[None]["warnings"]


def test_a_table_with_no_ids_is_run_and_told_so(office):
    records = [{k: v for k, v in each.items() if k != "Employee ID"} for each in people(8)]
    office.run(records, by=None)
    summary = office.run(records, FEBRUARY, by=None)
    assert (summary["totals"]["newly_high"], office.logged()) == (0, 16)
    assert "--id" in summary["warnings"][0]
    assert office.run(records, FEBRUARY, by=None)["is_repeat"]
    assert len(office.workbooks()["Everyone"]) == 8


@pytest.mark.parametrize(
    ("day", "options", "message"),
    [
        (date(1990, 1, 1), (), "Nobody in the table can be scored"),
        (date.today() + timedelta(400), (), "still to come"),
        (JANUARY, ("--keep", "Desk"), "--keep: the table has no column Desk"),
        (JANUARY, ("--group-by", "Name"), "holds people's names"),
        (JANUARY, ("--horizon", "18m"), "from 1 to 12"),
    ],
)
def test_a_refusal_leaves_nothing(office, day, options, message):
    with pytest.raises(InputError, match=message):
        office.run(people(10), day, *options)
    assert (office.logged(), office.out.exists()) == (0, False)


@pytest.mark.parametrize(
    ("step", "error", "logged"),
    [
        ("about_sheet", KeyboardInterrupt, 20),
        ("record_run", UnavailableError, 20),
        ("summary_page", KeyboardInterrupt, 40),
    ],
)
def test_an_interrupted_run_leaves_no_half_and_can_be_repeated(office, step, error, logged):
    def fail(*_):
        raise error

    office.run(people(20))
    before = office.files()
    with pytest.MonkeyPatch.context() as patch, pytest.raises((error, AssertionError)):
        patch.setattr(monthly, step, fail)
        office.run(people(20), FEBRUARY)
    assert (office.files(), office.logged()) == (before, logged)
    office.run(people(20), FEBRUARY)
    assert (office.logged(), "2025-02-28" in office.page()) == (40, True)


def test_performance_is_run_as_far_as_it_applies(office):
    records = people(90)
    records[0]["department"] = "Legal"
    office.run(records, task="performance")
    best = max(office.listed().values(), key=lambda row: row["probability"])
    worst = {"perception": 1, "memory": 5, "self_control": 1, "confidence": 5}
    records[int(best["employee_id"])] |= worst
    reviews = [f"{at:05},{at % 2},2025-02-15" for at in range(90)]
    (file := office.folder / "reviews.csv").write_text("\n".join(["id,outcome,date", *reviews]))
    office.command("outcomes", "load", "performance", file, "--target", "outcome", "--date", "date")

    summary = office.run(records, FEBRUARY, task="performance")
    assert [who for who, row in office.listed().items() if row["newly_low"]] == [
        best["employee_id"]
    ]
    assert (summary["forecasts"], summary["checks"][0]["happened"]) == ([], 45)
    assert sum(group["people"] for group in summary["groups"]) == 90
    assert min(group["people"] for group in summary["groups"]) >= 5
    assert "Legal" not in office.page()


def test_the_terminal_says_what_was_done(office):
    office.run(records := people(40))
    records[0]["Exit Date"] = "2025-02-10"
    office.run(records, MARCH)
    arguments = ("--as-of", FEBRUARY, "--by", "department", "--out", office.out, "--reasons", 0)
    said = office.command("run", "attrition", office.file, *arguments).stdout
    for part in ("Scored 39 people", "passed over: 1.", "Logged 39", "3 workbooks", "too early"):
        assert part in said
