import numpy as np
import pytest

from staffcast.errors import InputError
from staffcast_training.screening.protected import protected_kind
from tests.training.tables import ROWS, by_outcome, checked, column, cycle, staff, uses

RNG = np.random.default_rng(1)
LEFT = np.array(by_outcome(1, 0))


@pytest.mark.parametrize(
    ("header", "kind"),
    [
        ("Geschlecht", "sex"),
        ("Género", "sex"),
        ("GenderID", "sex"),
        ("RaceDesc", "race"),
        ("Âge", "age"),
        ("AgeBand", "age"),
        ("age at hire", "age"),
        ("birthdate_key", "birth date"),
        ("Date de naissance", "birth date"),
        ("Estado Civil", "marital status"),
        ("Country of birth", "nationality"),
        ("has_disability", "health or disability"),
        ("Disability Benefit", "health or disability"),
        ("Leave Type", "health or disability"),
        ("Family Status", "family status"),
    ],
)
def test_protected_headers_are_known_in_any_case(header, kind):
    for spelling in (header, header.upper(), header.lower()):
        assert protected_kind(column(spelling, [1, 2, 3])) == kind


@pytest.mark.parametrize(
    "header",
    "average_hours Manager engagement wage stage Usage percentage agent_level grace_period "  # noqa: SIM905
    "Essex sales_indicator peak_rank target_nights health_insurance language".split(),
)
def test_innocent_headers_are_not_protected(header):
    assert protected_kind(column(header, [1, 2, 3])) is None


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["M", "F", "f"], "sex"),
        (["Männlich", "weiblich"], "sex"),
        (["Single", "Married", "Divorced", "Other"], "marital status"),
        (["Asian", "White", "Black or African American"], "race"),
        (["H", "M", "L"], None),
        (["White", "Blue"], None),
    ],
)
def test_protected_values_are_known_under_any_header(cells, kind):
    assert protected_kind(column("field 7", cells)) == kind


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
