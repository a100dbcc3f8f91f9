from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

import staffcast
from staffcast.bundle.advice import Advice
from staffcast.bundle.manifest import NO_SKILL_WARNING, UNFIT_WARNING, KnownAnswer
from staffcast.errors import BundleError, NotFoundError, RecordError
from tests.support.bundles import EXAMPLES, publish

RATINGS = EXAMPLES["performance"]


def test_one_bad_record_raises_and_a_list_keeps_its_place(store):
    predictor = staffcast.load("performance", models=store.root)
    with pytest.raises(RecordError, match="memory"):
        predictor.predict(RATINGS | {"memory": 9})
    bad, good = predictor.predict([RATINGS | {"memory": 9}, RATINGS])
    assert bad["error"].startswith("memory: expected")
    assert good == predictor.predict(RATINGS) | {"row": 2}


def test_bands_and_the_threshold_follow_the_cutoffs(store):
    predictor = staffcast.load("performance", models=store.root)
    answers = predictor.predict([RATINGS | {"perception": level} for level in (2, 4, 5)])
    found = [(answer["band"], answer["prediction"]) for answer in answers]
    assert found == [("low", False), ("medium", True), ("high", True)]


def test_a_model_without_skill_says_so_first(store):
    version = publish(store, "attrition", has_skill=False, demo=True, horizon_months=None)
    predictor = staffcast.load("attrition", store.root, version=version)
    answer = predictor.predict(EXAMPLES["attrition"] | {"salary": None})
    assert answer["warnings"][0] == NO_SKILL_WARNING
    assert answer["horizon"] == "none"


def test_a_model_that_beat_chance_and_is_fit_for_nothing_says_so(store):
    advice = Advice(fit_for="nothing", headline="Do not use it", reason="", cautions=())
    version = publish(store, "attrition", advice=advice)
    predictor = staffcast.load("attrition", store.root, version=version)
    assert predictor.predict(EXAMPLES["attrition"])["warnings"] == [UNFIT_WARNING]


def test_a_model_that_misses_its_known_answer_is_refused(store):
    wrong = [KnownAnswer(record=RATINGS, probability=0.1)]
    version = publish(store, "performance", known_answers=wrong)
    with pytest.raises(BundleError, match="answers recorded at training"):
        staffcast.load("performance", store.root, version=version)


def test_an_unknown_task_is_refused(store):
    with pytest.raises(NotFoundError, match="performance or attrition"):
        staffcast.load("salary", store.root)


def test_pythons_own_values_mean_what_their_json_would(store):
    predictor, record = staffcast.load("attrition", models=store.root), EXAMPLES["attrition"]
    plain = record | {"satisfaction": None, "hire_date": "2020-01-31"}
    native = record | {"satisfaction": np.nan, "hire_date": date(2020, 1, 31)}
    native["salary"] = np.int64(record["salary"])
    expected = predictor.predict(plain, as_of=date(2024, 1, 1))
    for data in (native, pd.Series(native)):
        assert predictor.predict(data, as_of=datetime(2024, 1, 1, 12)) == expected


@pytest.mark.parametrize("key", ["employeeId", "EmployeeID", "Employee ID"])
def test_an_id_is_kept_under_its_usual_spellings(store, key):
    predictor = staffcast.load("performance", models=store.root)
    assert predictor.predict(RATINGS | {key: "E1"})["employee_id"] == "E1"


def test_a_hire_date_in_the_future_draws_a_warning(store):
    predictor = staffcast.load("attrition", models=store.root)
    [warning] = predictor.predict(EXAMPLES["attrition"] | {"hire_date": "2072-03-15"})["warnings"]
    assert warning.startswith("hire_date is far outside")
