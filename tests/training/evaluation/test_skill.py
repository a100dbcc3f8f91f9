import numpy as np
import pytest

from staffcast_training.evaluation.skill import beats_chance, verdict


def claims(rows, *, rate=0.3, shift=0.0, copies=1, tries=1000):
    """How often skill is claimed, where a real yes scores `shift` deviations higher."""
    random, groups = np.random.default_rng(0), np.arange(rows).repeat(copies)
    outcome = (np.arange(rows) < rate * rows).astype(np.int8)
    draws = random.normal(size=(tries, rows)) + shift * outcome
    return np.mean([beats_chance(outcome[groups], scores[groups], groups) for scores in draws])


@pytest.mark.parametrize(("rows", "rate", "copies"), [(40, 0.15, 1), (400, 0.4, 1), (60, 0.3, 12)])
def test_a_model_that_knows_nothing_is_rarely_credited(rows, rate, copies):
    assert claims(rows, rate=rate, copies=copies) <= 0.005


def test_weak_skill_is_found_on_a_thousand_rows():
    assert claims(1000, rate=0.4, shift=0.36, tries=200) > 0.97  # an AUC of 0.6


def test_an_edge_too_small_to_use_is_not_skill_however_many_rows_show_it():
    assert claims(100_000, shift=0.06, tries=2) == 0  # an AUC of 0.517


def test_constant_and_backward_scores_are_not_skill():
    outcome, groups = np.arange(100) % 2, np.arange(100)
    assert beats_chance(outcome, outcome * 1.0, groups)
    assert not beats_chance(outcome, np.full(100, 0.3), groups)
    assert not beats_chance(outcome, 1.0 - outcome, groups)


@pytest.mark.parametrize(
    ("has_skill", "auc_interval", "lead", "opening", "phrase"),
    [
        (False, (0.45, 0.57), (-0.1, 0.1), "No better than chance.", "51 times in 100"),
        (True, (0.62, 0.8), (-0.1, 0.1), "Weak skill.", "about as well as a simple logistic"),
        (True, (0.72, 0.78), (-0.1, -0.01), "Fair skill.", "worse than a simple logistic"),
        (True, (0.85, 0.97), (-0.001, 0.1), "Good skill.", "about as well as"),
        (True, (0.991, 0.999), (0.01, 0.1), "Very good skill.", "better than a simple logistic"),
    ],
)
def test_the_grade_goes_by_the_intervals_lower_end(has_skill, auc_interval, lead, opening, phrase):
    metrics = {"roc_auc": np.mean(auc_interval), "precision_top_tenth": 0.5}
    text = verdict("attrition", has_skill, metrics, 0.2, lead, auc_interval)
    assert text.startswith(opening)
    assert phrase in text
