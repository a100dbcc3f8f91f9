"""A value gives one answer at every door, or an error."""

from dataclasses import replace
from datetime import date

import polars as pl
import pytest

from staffcast.errors import RecordError
from staffcast.schema.encoder import Encoder
from staffcast.schema.fields import Number
from tests.support.bundles import EXAMPLES, FIELDS

DAY = date(2024, 1, 1)
PERSON = EXAMPLES["attrition"]
DAY_FIRST = ["01/12/2023", "25/12/2023"]


@pytest.fixture
def month_first(monkeypatch):
    *others, hired = FIELDS["attrition"]
    monkeypatch.setitem(FIELDS, "attrition", (*others, replace(hired, order="month-first")))


def results(predictor, key, values, **options):
    people = [PERSON | {key: value} for value in values]
    listed = predictor.predict(people, as_of=DAY, **options)
    found = [each.get("probability") or each["error"] for each in listed]
    framed = predictor.predict(pl.DataFrame(people), as_of=DAY, **options)
    assert found == [p or error for p, error in framed["probability", "error"].rows()]
    return found


def test_a_column_settles_its_own_dates_where_training_saw_no_order(model):
    expected = results(model(), "hire_date", ["2023-12-01", "2023-12-25"])
    assert results(model(), "hire_date", DAY_FIRST) == expected


def test_dates_that_contradict_training_are_an_error_until_the_order_is_given(month_first, model):
    expected = results(model(), "hire_date", ["2023-12-01", "2023-12-25"])
    unclear, clear = results(model(), "hire_date", DAY_FIRST)
    assert ("could come first" in unclear, clear) == (True, expected[1])
    assert results(model(), "hire_date", DAY_FIRST, date_order="day-first") == expected


def test_a_column_that_mixed_orders_in_training_is_read_as_it_was_then(month_first, model):
    expected = results(model(), "hire_date", ["2023-01-12", "2023-12-25"])
    assert results(model({"mixed_dates": ["Hire Date"]}), "hire_date", DAY_FIRST) == expected


def test_two_values_for_one_input_must_agree(model):
    with pytest.raises(RecordError, match="salary: is given twice"):
        model().predict(PERSON | {"Salary": 1})
    same, other = results(model(), "SALARY", ["$54,000", "1"])
    assert (same, "given twice" in other) == (model().predict(PERSON)["probability"], True)


def test_a_saved_word_for_a_blank_holds_at_every_door(model):
    expected = results(model(), "salary", ["1", None])
    assert results(model({"blanks": ["Withheld"]}), "salary", ["1", "withheld"]) == expected


@pytest.mark.parametrize("key", ["salary", "hire_date"])
def test_a_negative_amount_draws_a_warning(model, key):
    [warning] = model().predict(PERSON | {key: -1})["warnings"]
    assert warning.startswith(f"{key} is far outside")


def test_a_rating_past_the_end_of_its_scale_draws_a_warning():
    encoder = Encoder([Number(name="rating", header="Rating", low=1, high=5)])
    assert list(encoder.warnings(encoder.stack([[0], [1], [5], [6], [7]]))) == [0, 3, 4]


def test_answers_share_nothing(model):
    first, second = model().predict([PERSON, PERSON])
    first["model"]["version"] = 99
    assert second["model"]["version"] != 99
