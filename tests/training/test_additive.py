import numpy as np
from scipy.special import expit

from staffcast_training.additive import Additive


def test_it_finds_a_bend_the_categories_and_the_blanks_and_ignores_noise():
    random, rows = np.random.default_rng(0), 20_000
    number, noise, team = *random.normal(size=(2, rows)), random.integers(5, size=rows)
    blank = random.random(rows) < 0.1
    truth = np.where(blank, 1, np.abs(number)) + np.array([0.5, -1, 0, 1, -0.5])[team] - 3
    outcome = (random.random(rows) < expit(truth)) * 1.0
    matrix = np.column_stack([np.where(blank, np.nan, number), noise, team]).astype(np.float32)

    model = Additive(matrix, [0, 0, 5], outcome, np.ones(rows))
    assert np.abs(model.log_odds(matrix) - truth).mean() < 0.1
    assert model.effects(matrix)[1].std() < 0.04
