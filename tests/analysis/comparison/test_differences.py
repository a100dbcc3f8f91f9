import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import norm
from sklearn.metrics import brier_score_loss, roc_auc_score

from staffcast.analysis.comparison.differences import auc_difference, brier_difference


def test_the_figures_agree_with_scikit_learn_where_scores_tie():
    random = np.random.default_rng(0)
    scores = random.random((2, 500)).round(1)
    outcome = (random.random(500) < scores[1]) * 1.0
    for ours, theirs in ((auc_difference, roc_auc_score), (brier_difference, brier_score_loss)):
        found = ours(outcome, *scores)
        expected = [theirs(outcome, each) for each in scores]
        assert [found.first, found.second] == pytest.approx(expected, abs=1e-4)


def test_the_interval_holds_the_true_gap_19_times_in_20():
    random, outcome = np.random.default_rng(0), (np.arange(400) < 60) * 1.0
    true_gap = norm.cdf(1.0 / 2**0.5) - norm.cdf(0.8 / 2**0.5)
    held = []
    for _ in range(600):
        noise = random.multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]], 400).T
        low, high = auc_difference(outcome, *expit(noise + [[0.8], [1.0]] * outcome)).interval
        held.append(low < true_gap < high)
    assert np.mean(held) == pytest.approx(0.95, abs=0.025)
