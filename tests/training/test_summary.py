import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from staffcast.bundle.summary import TrainingSummary
from staffcast.schema.fields import Category, Flag, Number
from staffcast.values.odds import logit, sigmoid
from staffcast_training.examples import Examples
from staffcast_training.summary.summarise import summarise

FIELDS = (
    Number(name="pay", header="pay", low=0, high=9),
    Number(name="level", header="level", low=1, high=5),
    Flag(name="remote", header="remote"),
    Category(name="team", header="team", categories=("a", "b", "c")),
)


def model(matrix):
    return sigmoid(np.tanh(np.nan_to_num(matrix) - 1).sum(axis=1, dtype=float) - 1)


def people(rows, seed=0, blanks=0.0):
    random = np.random.default_rng(seed)
    columns = [random.lognormal(size=rows), *random.integers([1, 0, 0], [6, 2, 4], (rows, 3)).T]
    matrix = np.column_stack(columns).astype(np.float32)
    matrix[random.random(matrix.shape) < blanks] = np.nan
    outcome = (random.random(rows) < model(matrix)).astype(np.int8)
    return Examples(FIELDS, matrix, outcome, np.arange(rows))


def summary_of(examples, predict=model, validation=None):
    validation = predict(examples.matrix) if validation is None else validation
    return summarise(examples, predict, examples.outcome, validation, 0)


def points_of(summary):
    return np.array(summary.background.points, np.float32)


@settings(max_examples=12)
@given(st.integers(10, 400), st.integers(0, 999), st.sampled_from([0, 0.2, 0.95, 1]))
def test_any_table_gives_a_summary_that_survives_json(rows, seed, blanks):
    summary = summary_of(people(rows, seed, blanks))
    assert TrainingSummary.model_validate_json(summary.model_dump_json()) == summary
    assert sum(summary.background.weights) == pytest.approx(1)
    assert not {1, 3, 4} & {count for each in summary.inputs for count in each.counts}


@pytest.mark.parametrize("snapshots", [1, 6])
def test_no_value_of_one_person_is_stored(snapshots):
    examples = people(60)
    examples.matrix[0, 0] = 1e6  # far enough out to be a cluster alone
    summary = summary_of(examples.take(np.tile(np.arange(60), snapshots)))
    stored = np.append(summary.inputs[0].edges, points_of(summary)[:, 0])
    assert not np.isclose(stored[:, None], examples.matrix[:, 0], rtol=1e-6).any()
    assert stored.max() < 1e6 / 5 + 100


def test_no_point_is_a_rare_real_row_where_all_inputs_are_categories():
    random = np.random.default_rng(0)
    matrix = random.integers(3, size=(200, 4)).astype(np.float32)
    examples = Examples(FIELDS[3:] * 4, matrix, random.integers(2, size=200), np.arange(200))
    twins = (matrix == points_of(summary_of(examples))[:, None]).all(axis=2).sum(axis=1)
    assert not ((twins > 0) & (twins < 5)).any()


def test_the_background_stands_in_for_the_rows_and_repeats():
    examples = people(1000, blanks=0.1)
    summary = summary_of(examples)
    points, weights = points_of(summary), np.array(summary.background.weights)
    assert summary == summary_of(examples)
    for column in range(len(FIELDS)):
        fixed = np.arange(len(FIELDS)) == column
        real = model(np.where(fixed, 2, examples.matrix)).mean()
        assert weights @ model(np.where(fixed, 2, points)) == pytest.approx(real, abs=0.015)


@pytest.mark.parametrize(("shift", "stretch"), [(0, 1), (0.6, 1), (0, 2)])
def test_calibration_finds_how_scores_are_off(shift, stretch):
    examples = people(8000)
    off = sigmoid(stretch * logit(model(examples.matrix)) - shift)
    line = summary_of(examples, validation=off).calibration
    assert (line.intercept, line.slope) == pytest.approx((shift, 1 / stretch), abs=0.08)


def test_a_constant_model_and_perfect_scores_are_summarised():
    examples = people(100)
    summary = summary_of(examples, lambda m: np.full(len(m), 0.2), examples.outcome.astype(float))
    assert np.isfinite(summary.calibration.covariance).all()
    assert summary.scores.counts == (100, 0)
