from datetime import date

import polars as pl
import pytest

from staffcast_training.synthetic_hr.system import FIRST_EXPORT, LATER_EXPORT, HrSystem


@pytest.fixture(scope="module")
def changed():
    return HrSystem(1500, seed=0, changed_after=FIRST_EXPORT)


def test_a_later_export_only_adds_to_an_earlier_one(changed):
    first, later = changed.export(FIRST_EXPORT), changed.export(LATER_EXPORT)
    assert first["pay"].equals(later["pay"].filter(pl.col("effective_date") <= FIRST_EXPORT))
    assert first["roster"]["exit_date"].max() <= FIRST_EXPORT < later["roster"]["exit_date"].max()


def test_the_true_risks_add_up_to_the_resignations_and_follow_a_change(changed):
    offices = changed.export(FIRST_EXPORT)["jobs"].unique("employee_id", keep="last")
    people = changed.true_risks(FIRST_EXPORT, reruns=10).join(offices, on="employee_id")
    people = people.join(changed.export(date(2025, 12, 31))["roster"], on="employee_id")
    resigned = people["exit_reason"].str.starts_with("Resigned").sum()
    assert resigned == pytest.approx(people["risk"].sum(), rel=0.15)
    risks = dict(people.group_by("office").agg(pl.mean("risk")).rows())
    assert risks["Remote"] > 2 * risks["North"]
