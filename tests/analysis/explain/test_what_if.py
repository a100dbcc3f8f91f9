from datetime import date

import pytest

from staffcast.analysis.explain.what_if import what_if
from staffcast.errors import RecordError
from staffcast.inference.predictor import Predictor
from tests.support.bundles import EXAMPLES

RECORD = EXAMPLES["attrition"]


@pytest.fixture
def predictor(store):
    return Predictor(store.open("attrition"))


def ask(predictor, *scenarios, record=RECORD):
    today = date.today()
    return what_if(predictor, predictor.intake.record(record, today), scenarios, today)


def test_each_scenario_starts_from_the_record(predictor):
    answer = ask(predictor, {"satisfaction": 0.9}, {"OverTime": "no", "salary": None}, {})
    meant = [{"satisfaction": 0.9}, {"over_time": "no", "salary": None}, {}]
    assert [each["changes"] for each in answer["scenarios"]] == meant
    for scenario, changes in zip(answer["scenarios"], meant, strict=True):
        probability = predictor.predict(RECORD | changes)["probability"]
        assert scenario["probability"] == pytest.approx(probability, abs=2e-6)
        assert scenario["change"] == pytest.approx(probability - answer["probability"], abs=2e-6)


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({"salary": 120_001}, "salary is outside the range seen in training (20,000 to 120,000)"),
        ({"salary": 10**9}, "salary is outside the range"),
        ({"satisfaction": -0.1}, "satisfaction is outside the range"),
        ({"department": "Legal"}, "department is a category that was unseen"),
        ({"salary": None}, "salary is blank"),
    ],
)
def test_a_change_beyond_the_training_data_has_one_warning(predictor, changes, warning):
    [found] = ask(predictor, changes)["scenarios"][0]["warnings"]
    assert found.startswith(warning)


def test_a_change_within_the_range_has_none_whatever_else_the_record_holds(predictor):
    odd = RECORD | {"satisfaction": None, "hire_date": 21}
    assert ask(predictor, {"salary": 120_000}, record=odd)["scenarios"][0]["warnings"] == []


def test_mistyped_fields_and_unreadable_values_are_named(predictor):
    twice = {"OverTime": 1, "over_time": 0}
    with pytest.raises(RecordError) as caught:
        ask(predictor, {"salery": 1}, {"salary": 1}, {"salary": "lots"}, twice)
    assert dict(caught.value.problems) == {
        "scenarios.0.salery": "is not one of this model's inputs; did you mean salary?",
        "scenarios.2.salary": "expected a number",
        "scenarios.3.over_time": "is changed twice, under two spellings",
    }
