"""Shapley values of a model's inputs, against a weighted background.

For a record x and a background point b, v(S) is the model's score with the inputs in S taken from x
and the rest from b. The effects are the weighted mean, over the points, of v's Shapley values.

v is run on a fixed sample of the 2^d coalitions, a kernel is fitted through the results, and the
Shapley values of that fit are taken in closed form (Bayesian quadrature):

    k(S, T) = RHO^|S xor T| + LINEAR * s.t        with s, t in {-1, 1}^d
    effects = v(sample) . K^-1 . Z                where Z[S] is the Shapley value of k(S, .)

The fit passes through every sampled value. So the effects add up, and are exact when the sample
is every coalition. The sample holds each coalition's complement, so they are also exact for a model
in which no more than two inputs interact.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from staffcast.schema.encoder import Matrix
from staffcast.values.odds import Floats

Coalitions = NDArray[np.bool_]  # (coalitions, inputs)

_RHO = 0.8
_LINEAR = 1e4  # in effect, no limit on the linear part
_SEED = 0
_ROUNDING = 1.5e-6  # probabilities have six places


class Shapley:
    """`budget` is the model runs for one record. At least 2 * inputs are made for each point."""

    def __init__(
        self, model: Callable[[Matrix], Floats], points: Matrix, weights: Floats, budget: int
    ) -> None:
        inputs = points.shape[1]
        random = np.random.default_rng(_SEED)
        samples = [
            sample_coalitions(inputs, size, random) for size in _sizes(inputs, weights, budget)
        ]
        owners = np.repeat(np.arange(len(points)), [len(sample) for sample in samples])
        self._model = model
        self._masks = np.concatenate(samples)  # (runs, inputs)
        self._bases = points[owners]  # (runs, inputs)
        self._solver = np.concatenate([*map(quadrature, samples)]) * weights[owners, None]
        self._neighbours = _neighbours(self._masks, owners)

    def effects(self, matrix: Matrix) -> Floats:
        """(rows, inputs). Rows run one by one, so a batch changes neither memory nor results."""
        return np.array([self._row_effects(row) for row in matrix]).reshape(matrix.shape)

    def _row_effects(self, row: Matrix) -> Floats:
        values = self._model(np.where(self._masks, row, self._bases))
        effects = values @ self._solver
        # The fit leaks a little onto inputs that never moved the score. Hand that back.
        without, within, changed = self._neighbours
        moved = np.abs(values[within] - values[without]) > _ROUNDING
        return adding_up_to(effects.sum(), np.where(np.bincount(changed, moved) > 0, effects, 0))


def adding_up_to(totals: Floats, effects: Floats) -> Floats:
    """Share what each row lacks among its effects by their size, so that a zero stays zero."""
    sizes = np.abs(effects)
    shares = sizes / np.maximum(sizes.sum(axis=-1, keepdims=True), np.finfo(float).tiny)
    return np.asarray(effects + (totals - effects.sum(axis=-1))[..., np.newaxis] * shares)


def _sizes(inputs: int, weights: Floats, budget: int) -> list[int]:
    """The runs for each point. Heavier points get more of what the minimum leaves over."""
    if len(weights) * 2**inputs <= budget:
        return [2**inputs] * len(weights)
    spare = max(0, budget - 2 * inputs * len(weights))
    return [2 * inputs + int(spare * weight) for weight in weights]


def sample_coalitions(inputs: int, size: int, random: np.random.Generator) -> Coalitions:
    """Every coalition if they fit. Otherwise the steps along one ordering, then random ones."""
    if 2**inputs <= size:
        return (np.arange(2**inputs)[:, None] >> np.arange(inputs) & 1).astype(bool)
    steps = random.random(inputs).argsort() < np.arange(inputs)[:, None]
    others = random.random((2 * size, inputs)) < random.random((2 * size, 1))
    drawn = np.concatenate([steps, others])
    drawn ^= drawn[:, :1]  # of a coalition and its complement, the one without input 0
    chosen = drawn[np.sort(np.unique(drawn, axis=0, return_index=True)[1])[: size // 2]]
    return np.concatenate([chosen, ~chosen])


def quadrature(sample: Coalitions) -> Floats:
    """K^-1 Z: the (coalitions, inputs) matrix that turns sampled values into effects."""
    inputs = sample.shape[1]
    signs = np.where(sample, 1.0, -1.0)
    agreement = signs @ signs.T
    kernel = _RHO ** ((inputs - agreement) / 2) + _LINEAR * agreement
    return np.linalg.solve(kernel, _kernel_effects(sample) + 2 * _LINEAR * signs)


def _kernel_effects(sample: Coalitions) -> Floats:
    """The Shapley values of T -> RHO^|S xor T| for each S, by Owen's integral over t in [0, 1]:

    +-(1 - RHO) * integral of (t + (1 - t) RHO)^(others in S) * (t RHO + 1 - t)^(others not in S)
    """
    inputs = sample.shape[1]
    nodes, spans = np.polynomial.legendre.leggauss(inputs // 2 + 1)  # exact at this degree
    t, inside = (nodes + 1) / 2, np.arange(inputs)[:, None]
    curves = (t + (1 - t) * _RHO) ** inside * (t * _RHO + 1 - t) ** (inputs - 1 - inside)
    integrals = (1 - _RHO) * curves @ spans / 2  # by the number of others in S
    sizes: Floats = integrals[sample.sum(axis=1, keepdims=True) - sample]
    return np.where(sample, sizes, -sizes)


def _neighbours(masks: Coalitions, owners: NDArray[np.intp]) -> NDArray[np.intp]:
    """(3, pairs): two runs of one point that differ in a single input, and that input."""
    runs = {
        (owner, sum(1 << column for column in np.flatnonzero(mask).tolist())): run
        for run, (owner, mask) in enumerate(zip(owners.tolist(), masks, strict=True))
    }
    pairs = [
        (run, runs[owner, bits | 1 << column], column)
        for (owner, bits), run in runs.items()
        for column in range(masks.shape[1])
        if not bits >> column & 1 and (owner, bits | 1 << column) in runs
    ]
    return np.array(pairs).T
