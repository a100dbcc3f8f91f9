from datetime import date

import numpy as np
import pytest

from staffcast.errors import InputError
from staffcast.schema.fields import Context
from tests.training.tables import ROWS, by_outcome, checked, cycle, field_of, staff, uses

RNG = np.random.default_rng(1)
LEFT = np.array(by_outcome(1, 0))


def test_audit_columns_stay_aligned_and_out_of_the_model():
    dataset = checked(staff(sex=by_outcome("F", "m"), site=cycle("A", "B", "C")), audit=("site",))
    assert [field.name for field in dataset.examples.fields] == ["satisfaction", "team"]
    assert set(dataset.audit.columns) == {"sex", "site"}
    assert dataset.protected == {"sex": "sex"}
    assert ((dataset.audit["sex"] == "F").to_numpy() == dataset.examples.outcome).all()


LEFT_OUT = {
    "Full Name": [f"Person {row % 7}" for row in range(ROWS)],
    "Supervisor": cycle("First Person", "Second Person", "Third Person"),
    "Team Leader": cycle("First Person (1)", "Second Person (2)", "Third Person (3)"),
    "FIRST_NME": cycle("Orla", "Kesh", "Ulo"),
    "Spouse name": cycle("Orla", "Kesh", "Ulo"),
    "Org": cycle("Sales (Jane Doe)", "Legal", "Legal"),
    "LOCKER_NO": RNG.integers(1000, 90_000, ROWS),
    "manager_id": cycle(11, 12, 13),
    "login": [f"user{row % 9}@example.org" for row in range(ROWS)],
    "column 1": list(range(ROWS)),
    "country": cycle("UK", "uk"),
    "reviewed": cycle("2024-01-05", "2023-11-20", "2024-03-01"),
    "TERMREASON": cycle("a", "b", "c"),
    "state": cycle("Terminated", *["Active"] * 7),
    "flag 9": by_outcome(5, 1),
    "hours_booked": np.where(LEFT, 0, 100) + RNG.normal(0, 9, ROWS),
    "desk": cycle(None, "A", "B", "A", "A", "B", "A", "B"),  # blank for half of the leavers
    "interview": cycle(3, None, None, None, None, None, None, None, 2, None, None, None),
}
KEPT = {
    "strong": LEFT * 1.9 + RNG.normal(size=ROWS),  # an AUC near 0.91
    "engagement_index": RNG.random(ROWS),
    "department_name": cycle("A", "B", "C"),
    "employment_status": cycle("Full time", "Part time", "Full time"),
    "prioridad": cycle("Alta", "Media", "Baja"),
    "intent_to_quit": cycle(1, 2, 3),
    "long_term_incentive": cycle(0, 1, 1),
    "salary": RNG.choice(np.arange(30_000, 90_000), ROWS, replace=False),
    "survey": cycle(None, 1, 2, 3, 4),
}


def test_ids_names_constants_and_leaks_are_left_out_but_honest_columns_stay():
    found = uses(checked(staff(**LEFT_OUT, **KEPT)))
    assert {name: found[name] for name in LEFT_OUT} == dict.fromkeys(LEFT_OUT, "dropped")
    assert {name: found[name] for name in KEPT} == dict.fromkeys(KEPT, "input")
    assert found["employee_id"] == "id"


def test_many_small_categories_do_not_look_like_a_leak():
    table = staff(shop=[f"shop {row // 5}" for row in range(ROWS)], left=cycle(1, *[0] * 39))
    assert uses(checked(table))["shop"] == "input"


def test_allow_overrides_the_check_with_a_warning():
    dataset = checked(staff(Age=cycle(25, 40, 61), code9=by_outcome(5, 1)), allow=("age", "CODE9"))
    assert uses(dataset)["Age"] == uses(dataset)["code9"] == "input"
    assert dataset.audit.columns == ["Age"]
    assert sum("--allow" in warning for warning in dataset.check.warnings) == 2


def test_a_date_cannot_be_allowed():
    with pytest.raises(InputError, match="reviewed holds dates"):
        checked(staff(reviewed=LEFT_OUT["reviewed"]), allow=("reviewed",))


def test_tenure_without_dates_is_used_with_a_warning():
    dataset = checked(staff(YearsAtCompany=cycle(1, 2, 7)))
    assert uses(dataset)["YearsAtCompany"] == "input"
    assert any(warning.startswith("YearsAtCompany") for warning in dataset.check.warnings)


def test_names_reach_no_message_and_no_audit():
    table = staff(boss=cycle("Jane Doe", "John Roe"))
    with pytest.raises(InputError, match="boss holds 2 values"):
        checked(table, target="boss")
    with pytest.raises(InputError, match="--audit: boss holds people's names"):
        checked(table, audit=("boss",))


def test_a_serial_number_is_known_where_people_have_several_rows():
    table = staff(
        employee_id=[f"E{row // 4}" for row in range(ROWS)],
        locker_no=[1000 + (row // 4) ** 2 for row in range(ROWS)],
    )
    assert uses(checked(table))["locker_no"] == "dropped"


@pytest.mark.parametrize(
    ("header", "others", "is_a_value"),
    [
        ("Region", ("North", "South"), True),
        ("zone", ("EMEA", "APAC"), True),
        ("Country", ("ZA", "BW"), True),
        ("Country", ("France", "Spain"), False),
        ("shift", ("Early", "Late"), False),
    ],
)
def test_na_is_a_value_among_regions(header, others, is_a_value):
    field = field_of(checked(staff(**{header: cycle("NA", *others)})), header)
    na, blank = (field.read(cell, Context(date.today())) for cell in ("NA", "N/A"))
    assert np.isnan(na) != is_a_value
    assert np.isnan(blank)
