from contextlib import closing
from datetime import date
from itertools import repeat

import numpy as np
import pytest

from staffcast.analysis.drift.report import drift, traffic_drift
from staffcast.bundle.history import Derivation, DerivedInput, HistoryRecipe
from staffcast.decisions.recorder import as_decisions
from staffcast.inference.predictor import Predictor
from staffcast.ledger.database import open_database
from staffcast.ledger.decisions import DecisionLog
from staffcast_training.examples import Examples
from staffcast_training.summary.summarise import summarise
from tests.support.bundles import EXAMPLES, FIELDS, formula, publish

THEN, A_YEAR_ON = date(2024, 12, 31), date(2025, 12, 31)
SALARY, TENURE = 1, 4


def in_steps(seed):
    """A workforce on five pay steps, hired in five intakes."""
    random = np.random.default_rng(seed)
    columns = [
        random.random(1000),
        random.choice([50_000, 52_000, 54_000, 56_000, 70_000], 1000),
        random.integers(2, size=1000),
        random.integers(3, size=1000),
        random.choice([0.3, 1.3, 2.3, 3.3, 10], 1000),
    ]
    return np.column_stack(columns).astype(np.float32)


def trained_on(store, matrix, **manifest):
    chances = formula("attrition", matrix)
    left = (np.random.default_rng(0).random(len(matrix)) < chances).astype(np.int8)
    examples = Examples(FIELDS["attrition"], matrix, left, np.arange(len(matrix)))
    summary = summarise(examples, lambda rows: formula("attrition", rows), left, chances, 0)
    version = publish(store, "attrition", summary=summary, outcomes_through=THEN, **manifest)
    return Predictor(store.open("attrition", version))


@pytest.mark.parametrize(
    ("day", "rise", "older", "drifted"),
    [
        (THEN, 1, 0, []),
        (A_YEAR_ON, 1.06, 0.99, []),
        (THEN, 1.06, 0, ["salary"]),
        (THEN, 1, 0.99, ["hire_date"]),
        (A_YEAR_ON, 1.25, 0, ["salary"]),
        (A_YEAR_ON, 0.8, 0, ["salary"]),
    ],
)
def test_only_what_time_could_have_done_is_allowed_for(store, day, rise, older, drifted):
    predictor, matrix = trained_on(store, in_steps(0)), in_steps(1)
    matrix[:, SALARY] *= rise
    matrix[:, TENURE] += older
    result = drift(predictor, matrix, day)
    assert (result.drifted, result.status) == (drifted, "drifted" if drifted else "steady")


def test_traffic_is_judged_as_of_its_own_day_and_not_today(store, tmp_path):
    predictor, matrix = trained_on(store, in_steps(0)), in_steps(1)
    sent = [
        EXAMPLES["attrition"] | {"salary": 1.06 * salary} for salary in matrix[:, SALARY].tolist()
    ]
    records = [predictor.intake.record(each, THEN) for each in sent]
    made = as_decisions(predictor, records, predictor.answer(records), repeat("hr"), "batch", THEN)
    with closing(DecisionLog(open_database(f"sqlite:///{tmp_path}/log.db"))) as log:
        log.record(made)
        assert "salary" in traffic_drift(predictor, log).drifted


def test_months_since_a_yearly_event_go_round(store):
    """The first input stands in for them."""
    months = Derivation(measure="months_since_change")
    recipe = HistoryRecipe(
        inputs=[DerivedInput(header="Satisfaction", meaning="", derivation=months)]
    )
    predictor, matrix = trained_on(store, in_steps(0), history=recipe), in_steps(1)
    matrix[:, 0] = 0
    assert drift(predictor, matrix, THEN).drifted == ["satisfaction"]
    assert drift(predictor, matrix, date(2025, 3, 31)).drifted == []
