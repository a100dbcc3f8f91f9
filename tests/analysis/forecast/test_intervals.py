from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from staffcast.analysis.forecast.intervals import leaver_intervals, total_intervals
from staffcast.bundle.summary import Background, Calibration, Distribution, Shocks, TrainingSummary
from staffcast.schema.fields import Category, Number
from staffcast.values.odds import logit, sigmoid
from staffcast_training.examples import Examples
from staffcast_training.summary import summarise as summarising

FIELDS = (
    Category(name="team", header="team", categories=tuple("abcd")),
    Number(name="mood", header="mood", low=-4, high=4),
)
CALM = Shocks(shared=0, group=0, month=0)
NO_BACKGROUND = Background(points=(), weights=())


@pytest.fixture(autouse=True)
def _skip_the_background(monkeypatch):
    """It is most of a summary's cost, and forecasts do not use it."""
    monkeypatch.setattr(summarising, "make_background", lambda *_: NO_BACKGROUND)


def workforce(random, size):
    team, mood = random.choice(4, size, p=[0.4, 0.3, 0.2, 0.1]), random.normal(size=size)
    risk = sigmoid(np.array([-2.2, -1.8, -1.2, -1.6])[team] - mood + 0.15 * mood**2)
    return np.column_stack([team, mood]).astype(np.float32), (random.random(size) < risk) * 1


def features(matrix):
    return np.column_stack([np.eye(4)[matrix[:, 0].astype(int)], matrix[:, 1], matrix[:, 1] ** 2])


def train(random, rows):
    matrix, left = workforce(random, rows)
    model = LogisticRegression(solver="newton-cholesky")
    unseen = cross_val_predict(model, features(matrix), left, cv=3, method="predict_proba")[:, 1]
    model.fit(features(matrix), left)

    def predict(rows):
        return model.predict_proba(features(rows))[:, 1]

    examples = Examples(FIELDS, matrix, left, np.arange(rows))
    summary = summarising.summarise(examples, predict, left, unseen, 0)
    return predict, summary.model_copy(update={"shocks": CALM})


def test_nine_intervals_in_ten_hold_the_count_with_the_model_trained_afresh():
    random = np.random.default_rng(0)
    held = defaultdict(list)
    for _ in range(150):
        predict, summary = train(random, 800)
        for size in (400, 8000):  # chance rules the first, and the model's own error the second
            matrix, left = workforce(random, size)
            groupings = {
                "overall": np.zeros(size, int),
                "an input": matrix[:, 0].astype(int),
                "another column": random.integers(3, size=size),
            }
            for name, groups in groupings.items():
                low, high = leaver_intervals(summary, matrix, predict(matrix), groups).T
                leavers = np.bincount(groups, left)
                held[size, name] += ((low <= leavers) & (leavers <= high)).tolist()
    coverage = {case: np.mean(hits) for case, hits in held.items()}
    assert coverage == pytest.approx(dict.fromkeys(coverage, 0.9), abs=0.06)


def test_scores_that_validation_found_too_low_widen_the_interval():
    random = np.random.default_rng(0)
    predict, summary = train(random, 5000)
    matrix, left = workforce(random, 5000)
    low_scores = sigmoid(logit(predict(matrix)) - 0.5)
    examples = Examples(FIELDS, matrix, left, np.arange(5000))
    aware = summarising.summarise(examples, predict, left, low_scores, 0)
    highest = [leaver_intervals(s, matrix, low_scores, 0 * left)[0, 1] for s in (summary, aware)]
    assert highest[0] < left.sum() <= highest[1]


def test_people_unlike_the_training_data_widen_the_interval():
    _, summary = train(np.random.default_rng(0), 800)
    matrix = np.array([[0, 0]] * 200 + [[4, 0]] * 200, np.float32)
    groups = np.repeat([0, 1], 200)
    known, unseen = np.diff(leaver_intervals(summary, matrix, np.full(400, 0.2), groups))
    assert unseen > 2 * known


@given(st.lists(st.floats(0, 1), min_size=1, max_size=40), st.floats(-3, 3), st.floats(-1, 4))
def test_an_interval_holds_the_expectation_and_only_possible_counts(scores, intercept, slope):
    flat = Distribution(edges=(), counts=(100, 0))
    line = Calibration(intercept=intercept, slope=slope, covariance=np.eye(2).tolist())
    summary = TrainingSummary(
        inputs=[flat], scores=flat, unseen_scores=flat, background=NO_BACKGROUND, calibration=line
    )
    size = len(scores)
    [[low, high]] = leaver_intervals(
        summary, np.zeros((size, 1)), np.array(scores), np.zeros(size, int)
    )
    assert 0 <= low <= sum(scores) <= high <= size


def well_known(shocks):
    """The summary of a model that is calibrated, and was fitted on very many rows."""
    flat = Distribution(edges=(), counts=(10**9, 0))
    line = Calibration(intercept=0, slope=1, covariance=np.eye(2).tolist())
    return TrainingSummary(
        inputs=[flat],
        scores=flat,
        unseen_scores=flat,
        background=NO_BACKGROUND,
        calibration=line,
        shocks=shocks,
    )


def test_nine_intervals_in_ten_hold_with_shocks_for_everyone_and_for_each_group():
    random, groups = np.random.default_rng(0), np.repeat([0, 1, 2, 3], [40, 400, 2000, 3000])
    risks, matrix = sigmoid(random.normal(-2.2, 0.7, len(groups))), np.zeros((len(groups), 1))
    amounts = random.lognormal(11, 0.5, len(groups))
    summary = well_known(Shocks(shared=1.645 * 0.2, group=1.645 * 0.1))
    own = random.normal(0, 0.1, (800, 4))[:, groups]
    moved = random.normal(0, 0.2, (800, 1)) + own - own.mean(axis=1, keepdims=True)
    left = random.random(moved.shape) < sigmoid(logit(risks) + moved)
    for labels in (groups, 0 * groups):
        members = np.eye(labels.max() + 1)[labels]
        for totals, (low, high) in (
            (left @ members, leaver_intervals(summary, matrix, risks, labels).T),
            (left * amounts @ members, total_intervals(summary, matrix, risks, labels, amounts).T),
        ):
            held = ((low <= totals) & (totals <= high)).mean(axis=0)
            assert held == pytest.approx(np.full(len(held), 0.915), abs=0.05)


def test_a_few_months_are_less_certain_than_a_year():
    summary, everyone = well_known(Shocks()), np.zeros(9000, int)
    quarter, year = (
        np.diff(
            leaver_intervals(summary, everyone[:, None], everyone + 0.1, everyone, months=months)
        )
        for months in (3, 12)
    )
    assert quarter > 1.15 * year
