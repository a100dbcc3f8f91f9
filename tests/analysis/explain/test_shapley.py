import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from staffcast.analysis.explain.shapley import Shapley
from tests.support.shapley import by_enumeration

seeds = st.integers(0, 2**32 - 1)


def game(seed, inputs, points=3):
    """A row, background points and weights."""
    random = np.random.default_rng(seed)
    rows = random.normal(size=(points + 1, inputs)).astype(np.float32)
    return rows[0], rows[1:], random.dirichlet(np.ones(points))


def tangled(matrix):
    matrix = matrix.astype(float)
    return np.sin(matrix.sum(axis=1)) * np.tanh(matrix.prod(axis=1) + matrix[:, 0])


@given(seeds, st.integers(1, 7))
def test_effects_are_exact_when_every_coalition_fits(seed, inputs):
    row, points, weights = game(seed, inputs)
    effects = Shapley(tangled, points, weights, 3 * 2**inputs).effects(row[None])[0]
    assert effects == pytest.approx(by_enumeration(tangled, row, points, weights), abs=1e-6)


@given(seeds, st.integers(2, 9), st.integers(0, 200))
def test_pairwise_interactions_are_exact_on_any_budget(seed, inputs, budget):
    row, points, weights = game(seed, inputs)
    pairs = np.random.default_rng(seed).normal(size=(inputs, inputs))

    def model(matrix):
        return ((matrix @ pairs) * matrix).sum(axis=1)

    effects = Shapley(model, points, weights, budget).effects(row[None])[0]
    assert effects == pytest.approx(by_enumeration(model, row, points, weights), abs=1e-4)


@given(seeds, st.integers(1, 80), st.integers(0, 600))
def test_effects_add_up_on_any_budget(seed, inputs, budget):
    row, points, weights = game(seed, inputs)
    shapley = Shapley(tangled, points, weights, budget)
    gap = tangled(row[None])[0] - weights @ tangled(points)
    assert shapley.effects(row[None]).sum() == pytest.approx(gap, abs=1e-6)


@given(seeds)
def test_an_input_that_the_model_ignores_has_no_effect(seed):
    row, points, weights = game(seed, 12)
    effects = Shapley(lambda m: tangled(m[:, :8]), points, weights, 300).effects(row[None])[0]
    assert effects[:8].any()
    assert not effects[8:].any()


@pytest.mark.parametrize(("inputs", "most"), [(6, 420), (20, 420), (50, 800)])
def test_the_budget_holds_down_to_two_runs_an_input_and_point(inputs, most):
    row, points, weights = game(0, inputs, points=8)
    runs = []
    shapley = Shapley(lambda m: runs.append(len(m)) or tangled(m), points, weights, 420)
    shapley.effects(np.tile(row, (3, 1)))
    assert max(runs) <= most
