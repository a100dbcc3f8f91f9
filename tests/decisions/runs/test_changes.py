import shutil

import pytest

from tests.support.bundles import publish
from tests.support.runs import FEBRUARY, JANUARY, MARCH, people

CONTENT = {"satisfaction": 0.9, "salary": 30_000, "over_time": False, "department": "IT"}
RESTLESS = {"satisfaction": 0, "salary": 120_000, "over_time": True, "hire_date": "2024-06-01"}


def test_changes_are_since_the_run_before_and_newcomers_can_be_newly_high(office):
    records = people(8, **CONTENT)
    records[1] |= RESTLESS
    office.run(records[:7])
    before = office.listed()
    assert {(row["change"], row["newly_high"]) for row in before.values()} == {(None, None)}

    records[0] |= RESTLESS
    records[7] |= RESTLESS
    assert office.run(records, FEBRUARY)["totals"]["newly_high"] == 2
    now = office.listed()
    assert {who for who, row in now.items() if row["newly_high"]} == {"00000", "00007"}
    assert (now["00007"]["change"], now["00000"]["previous_band"]) == (None, "low")
    for who, row in before.items():
        assert now[who]["change"] == pytest.approx(now[who]["probability"] - row["probability"])


def test_a_new_model_is_told_apart_from_a_change_in_the_person(office):
    records = people(8, **CONTENT, hire_date=3)
    office.run(records)
    office.store.promote("attrition", publish(office.store, "attrition", bias=3))
    records[0] |= RESTLESS
    assert "another model, version 1" in office.run(records, FEBRUARY)["warnings"][0]
    moved, same = office.listed()["00000"], office.listed()["00001"]
    assert same["change"] > 0.5 < moved["change_by_previous_model"]
    assert (same["change_by_previous_model"], moved["warnings"]) == (0, None)
    assert "Version 1 would not have put them as high" in same["warnings"]

    shutil.rmtree(office.store.root / "attrition/1")
    assert "another model" in office.run(records, FEBRUARY)["warnings"][0]
    assert "change_by_previous_model" not in office.listed()["00000"]


def test_only_bands_are_compared_across_horizons(office):
    office.run(people(20, hire_date=3))
    summary = office.run(people(20, hire_date=3), FEBRUARY, "--horizon", "6m")
    assert "another horizon" in summary["warnings"][-1]
    for row in office.listed().values():
        assert (row["change"], row["previous_band"]) == (None, row["band"])


def test_an_override_shows_beside_every_later_score_without_its_reason(office):
    office.run(people(8), JANUARY)
    contested = office.listed()["00002"]["prediction_id"]
    office.command("decisions", "override", contested, "--band", "low", "--reason", "On leave")
    for day in (FEBRUARY, MARCH):
        office.run(people(8), day)
        [row] = [row for row in office.listed().values() if row["override"]]
        assert row["employee_id"] == "00002"
        assert "band low" in row["override"] and "On leave" not in row["override"]
