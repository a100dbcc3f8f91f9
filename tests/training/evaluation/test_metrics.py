import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from staffcast.bundle.manifest import Cutoffs
from staffcast.schema.fields import Category, Number
from staffcast_training.evaluation import baselines
from staffcast_training.evaluation.held_out import evaluate
from staffcast_training.evaluation.metrics import Ranking, Resample, interval, resamples
from staffcast_training.examples import Examples

ROWS = st.tuples(st.integers(0, 1), st.integers(0, 10), st.integers(1, 3))


def auc_interval(outcome, scores, groups, name="roc_auc"):
    ranking = Ranking(outcome, scores, 0.5)
    return interval([ranking.metrics(each)[name] for each in resamples(groups, outcome, 0)])


@given(st.lists(ROWS, max_size=40))
def test_metrics_agree_with_scikit_learn_under_ties_and_weights(rows):
    outcome, tenths, weights = np.array([(0, 3, 1), (1, 6, 1), *rows]).T
    scores, weighted = tenths / 10, {"sample_weight": weights}
    answers = scores >= 0.5
    ours = Ranking(outcome, scores, 0.5).metrics(Resample(weights, np.zeros(4)))
    del ours["precision_top_tenth"]
    assert ours == pytest.approx(
        {
            "roc_auc": reference.roc_auc_score(outcome, scores, **weighted),
            "average_precision": reference.average_precision_score(outcome, scores, **weighted),
            "brier": reference.brier_score_loss(outcome, scores, **weighted),
            "accuracy": reference.accuracy_score(outcome, answers, **weighted),
            "precision": reference.precision_score(outcome, answers, **weighted),
            "recall": reference.recall_score(outcome, answers, **weighted),
            "f1": reference.f1_score(outcome, answers, **weighted),
        }
    )


def test_rows_tied_at_the_edge_of_the_top_tenth_share_the_place():
    outcome = np.array([1, 1, 0, 0, 0] + [0] * 15)
    scores = np.array([0.9, 0.7, 0.7, 0.7, 0.7] + [0.1] * 15)
    assert Ranking(outcome, scores, 0.5).metrics()["precision_top_tenth"] == (1 + 1 / 4) / 2


def test_copies_of_a_row_do_not_narrow_the_interval():
    random = np.random.default_rng(0)
    scores = random.random(200)
    outcome = (random.random(200) < scores).astype(np.int8)
    alone = np.ptp(auc_interval(outcome, scores, np.arange(200)))
    copies = outcome.repeat(9), scores.repeat(9)
    assert np.ptp(auc_interval(*copies, np.arange(200).repeat(9))) == pytest.approx(alone, rel=0.15)
    assert np.ptp(auc_interval(*copies, np.arange(1800))) < alone / 2


def test_a_spotless_record_on_few_rows_is_still_uncertain():
    outcome = np.repeat([0, 1], 20)
    low, high = auc_interval(outcome, outcome * 0.8 + 0.1, np.arange(40), "recall")
    assert 0.8 < low < 0.95
    assert high == 1


def test_the_baselines_learn_from_numbers_categories_and_blanks():
    random = np.random.default_rng(0)
    number, category = random.normal(size=2000), random.integers(0, 3, 2000)
    truth = 1 / (1 + np.exp(2 - number - 2 * (category == 1)))
    outcome = (random.random(2000) < truth).astype(np.int8)
    matrix = np.column_stack([number, category]).astype(np.float32)
    matrix[::50] = np.nan
    fields = (
        Number(name="x", header="x", low=-4, high=4),
        Category(name="team", header="team", categories=("a", "b", "c")),
    )
    examples = Examples(fields, matrix, outcome, np.arange(2000))
    train, test = examples.take(np.arange(1000)), examples.take(np.arange(1000, 2000))
    cutoffs = Cutoffs(yes=0.4, medium=0.2, high=0.6)

    splits = [(np.arange(1000), np.arange(1000, 2000))]
    rivals = {
        "majority": baselines.majority(train, test),
        "logistic_regression": baselines.logistic(examples, splits, [0], None, seed=0),
    }

    result = evaluate("attrition", test, truth[1000:], cutoffs, rivals, seed=0)

    logistic, majority = result.baselines["logistic_regression"], result.baselines["majority"]
    assert logistic["roc_auc"] == pytest.approx(result.metrics["roc_auc"], abs=0.015)
    assert majority["accuracy"] == pytest.approx(1 - test.outcome.mean())
    assert (majority["roc_auc"], majority["recall"]) == (0.5, 0)
    for name, (low, high) in result.intervals.items():
        assert low < result.metrics[name] < high
