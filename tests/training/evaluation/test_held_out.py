from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from staffcast.schema.fields import Category, Number
from staffcast_training.evaluation import baselines
from staffcast_training.evaluation.held_out import run_trial
from staffcast_training.examples import Examples
from staffcast_training.fitted import Validation

FIELDS = (
    Number(name="x", header="x", low=-4, high=4),
    Category(name="unit", header="unit", categories=tuple(map(str, range(60)))),
)


def examples_of(x, unit, log_odds, random):
    outcome = (random.random(len(x)) < expit(log_odds)).astype(np.int8)
    return Examples(FIELDS, np.c_[x, unit].astype(np.float32), outcome, np.arange(len(x)))


@pytest.fixture(scope="module")
def lucky_fifth():
    """Runs a trial in which x is a modest guide, but a perfect one on the held-out fifth."""
    random = np.random.default_rng(0)
    x, held_out = random.normal(size=600), np.arange(600) >= 480
    examples = examples_of(x, random.integers(60, size=600), np.where(held_out, 99, 1) * x, random)
    validated = np.arange(0, 480, 2)
    fitted = SimpleNamespace(columns=[0], validation=Validation(validated, expit(x[validated])))
    export = SimpleNamespace(fitted=fitted, probabilities=lambda matrix: expit(matrix[:, 0]))
    rows = np.flatnonzero(~held_out), np.flatnonzero(held_out)
    return examples, lambda **pool: run_trial("attrition", export, examples, *rows, None, 0, **pool)


def test_a_small_table_is_not_graded_on_one_lucky_fifth(lucky_fifth):
    examples, trial = lucky_fifth
    assert trial().evaluation.verdict.startswith("Very good skill")

    pooled = trial(may_pool=True)

    assert sorted(pooled.test_rows) == [*range(0, 480, 2), *range(480, 600)]
    assert (pooled.evaluation.test_rows, pooled.out_of_fold_rows) == (360, 240)
    tested = examples.take(pooled.test_rows)
    auc = roc_auc_score(tested.outcome, tested.matrix[:, 0])
    assert pooled.evaluation.metrics["roc_auc"] == pytest.approx(auc, abs=1e-4)
    assert pooled.evaluation.verdict.startswith("Fair skill")
    baseline = pooled.evaluation.baselines[baselines.LOGISTIC]
    assert baseline["roc_auc"] == pytest.approx(auc, abs=0.01)  # on the same rows


def test_a_column_of_many_values_that_misleads_does_not_weaken_the_baseline():
    random = np.random.default_rng(0)
    x, unit, later = (
        random.normal(size=6000),
        random.integers(60, size=6000),
        np.arange(6000) // 3000,
    )
    by_period = random.normal(0, 1.5, (2, 60))  # a unit's bad year says nothing of its next
    examples = examples_of(x, unit, x + by_period[later, unit], random)
    earlier_rows, later_rows = np.arange(6000).reshape(2, -1)

    ranking = baselines.logistic(examples, [(earlier_rows, later_rows)], [0, 1], None, 0)

    by_x_alone = roc_auc_score(examples.outcome[later_rows], x[later_rows])
    assert ranking.metrics()["roc_auc"] == pytest.approx(by_x_alone)
