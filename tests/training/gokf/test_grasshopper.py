import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from staffcast_training.gokf.grasshopper import AGENTS, comfort, minimise, move, social_force


def test_the_published_values():
    forces = social_force(np.array([1, 3 * np.log(2), 3]))
    assert forces == pytest.approx([-0.111171, 0, 0.017881], abs=1e-6)
    assert (comfort(0, 30), comfort(30, 30)) == pytest.approx((1, 0.00004))


def test_a_move_follows_the_equation():
    swarm, target, c = np.array([[0.1, 0.1], [0.4, 0.5]]), np.array([0.5, 0.5]), 0.8
    pull = c * c / 2 * social_force(np.array(2.5)) * np.array([0.6, 0.8])
    assert move(swarm, target, c) == pytest.approx(np.array([target + pull, target - pull]))


@given(seed=st.integers(0, 999), c=st.floats(0, 1))
def test_agents_stay_in_bounds_even_when_they_coincide(seed, c):
    swarm = np.random.default_rng(seed).integers(2, size=(6, 2)).astype(float)
    moved = move(swarm, swarm[0], c)
    assert ((moved >= 0) & (moved <= 1)).all()


@pytest.mark.parametrize("seed", range(5))
def test_it_finds_a_planted_subset_and_never_loses_ground(seed):
    random = np.random.default_rng(seed)
    planted = random.random(12) < 0.5
    swarm = random.random((AGENTS, 12))
    found, progress = minimise(lambda mask: (mask != planted).sum(), swarm, random)
    assert (found == planted).all()
    assert (np.diff([each.cost for each in progress]) <= 0).all()
