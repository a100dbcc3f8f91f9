import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import matthews_corrcoef

from staffcast.errors import InputError
from staffcast_training.evaluation.cutoffs import FollowUp, choose_cutoffs

ROWS = st.lists(st.tuples(st.integers(0, 1), st.floats(0, 0.999)), min_size=1, max_size=50)


def calibrated(rows, seed=0):
    random = np.random.default_rng(seed)
    scores = random.beta(1, 5, rows)
    return (random.random(rows) < scores).astype(np.int8), scores


def test_the_threshold_is_nearly_the_best_for_new_rows():
    threshold = choose_cutoffs(*calibrated(800)).yes
    outcome, scores = calibrated(30_000, seed=1)
    best = max(matthews_corrcoef(outcome, scores >= each) for each in np.arange(1, 11) / 20)
    assert matthews_corrcoef(outcome, scores >= threshold) > 0.97 * best


def test_a_threshold_falls_midway_across_a_gap():
    outcome = np.arange(100) % 2
    assert choose_cutoffs(outcome, 0.1 + 0.7 * outcome).yes == pytest.approx(0.45, abs=1e-3)


def test_follow_up_flags_that_share_and_makes_it_the_high_band():
    outcome, scores = calibrated(2000)
    cutoffs = choose_cutoffs(outcome, scores, follow_up=0.05)
    assert (scores >= cutoffs.yes).sum() == 100
    assert cutoffs.medium < cutoffs.yes == cutoffs.high


@given(ROWS, st.none() | st.floats(0.01, 0.99))
def test_cutoffs_are_in_order_and_never_flag_more_than_can_be_followed_up(rows, share):
    outcome, scores = map(np.array, zip(*rows, strict=True))
    cutoffs = choose_cutoffs(outcome, scores, share)
    assert 0 <= cutoffs.medium <= cutoffs.yes <= cutoffs.high <= 1
    assert (scores >= cutoffs.yes).sum() <= (share or 1) * len(rows)


@pytest.mark.parametrize(("text", "share"), [("50", 0.25), ("10%", 0.1), (" 2.5 %", 0.025)])
def test_follow_up_is_a_head_count_or_a_percentage(text, share):
    assert FollowUp.parse(text).share_of(200) == share


@pytest.mark.parametrize("text", ["0.1", "many", "-5", "0", "200", "100%", ""])
def test_a_follow_up_that_cannot_be_meant_is_refused(text):
    with pytest.raises(InputError, match="--follow-up"):
        FollowUp.parse(text).share_of(200)
