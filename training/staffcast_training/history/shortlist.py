"""The few candidates that earn a place on later dates. GOKF then chooses among them.

An additive logistic model grows by one input at a time. With r its residuals, W its weights, and X
a candidate's basis less what the model's own can express, a period gives g = X'r and H = X'WX. The
earlier periods' step is b = (H + ridge)^-1 g, and it gains g'b - b'Hb/2 in the next. For noise, the
sum of those gains passes c with a chance of about exp(-c) at most.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Category, Field
from staffcast.values.horizons import Days
from staffcast_training.columns.column import Codes, Mask

Floats = NDArray[np.float64]
Values = tuple[Field, Matrix]

MOST_INPUTS = 16
LEAST_GAIN = 4.0  # in log-likelihood
LEAST_SHARE = 0.001  # of the loss with no inputs, so that a large table is no excuse

_PERIODS = 6
_KNOTS, _KNOTS_OF_GIVEN = (0.02, 0.2, 0.5, 0.8, 0.98), tuple(np.linspace(0.01, 0.99, 10))
_MOST_LABELS = 30
_RIDGE = 4.0
_MOST_STAYERS = 25_000


def shortlist(
    candidates: Sequence[Values], given: Sequence[Values], days: Days, left: Mask
) -> list[int]:
    """The chosen candidates, best first. Each exit should be in `left` only once."""
    stayers = np.random.default_rng(0).permutation(np.flatnonzero(~left))[:_MOST_STAYERS]
    rows = np.union1d(np.flatnonzero(left), stayers)
    rows = rows[np.argsort(days[rows], kind="stable")]
    outcome, day = left[rows].astype(np.float64), np.unique(days[rows], return_inverse=True)[1]
    periods = _periods(day)
    bases = {
        at: _basis(field, values[rows], _KNOTS) for at, (field, values) in enumerate(candidates)
    }
    # With a level for each date, a clock or a bad year earns nothing.
    levels = (day == np.arange(day.max() + 1)[:, None]).astype(np.float32)
    model = np.vstack([10 * levels, *(_basis(f, v[rows], _KNOTS_OF_GIVEN) for f, v in given)])
    share = outcome.mean()
    no_model = -len(rows) * (share * np.log(share) + (1 - share) * np.log1p(-share))

    chosen: list[int] = []
    while bases and len(chosen) < MOST_INPUTS:
        gains = _later_gains(model, bases, outcome, periods)
        best = max(gains, key=gains.__getitem__)
        if gains[best] < max(LEAST_GAIN, LEAST_SHARE * no_model):
            break
        chosen.append(best)
        model = np.vstack([model, bases.pop(best)])
        if len(chosen) % 4 == 0:  # most have shown by now that they add nothing
            kept = sorted(bases, key=gains.__getitem__, reverse=True)[: max(40, len(bases) // 2)]
            bases = {at: bases[at] for at in sorted(kept)}
    return chosen


def _periods(day: Codes) -> list[slice]:
    """Runs of whole dates. A lone date is cut in two, so that something is still held out."""
    edges = np.unique(np.searchsorted(day, np.linspace(0, day.max() + 1, _PERIODS + 1).round()))
    if len(edges) < 3:
        edges = np.array([0, len(day) // 2, len(day)])
    return [slice(start, stop) for start, stop in pairwise(edges)]


def _basis(field: Field, values: Matrix, quantiles: Sequence[float]) -> Matrix:
    """(features, rows): blank or not, and each common label or a ramp between two quantiles."""
    blank = np.isnan(values)
    known = values[~blank]
    features = [blank] if blank.any() else []
    if isinstance(field, Category):
        codes, counts = np.unique(known, return_counts=True)
        features += [values == code for code in codes[np.argsort(-counts)[:_MOST_LABELS]]]
    elif len(known):
        knots = np.unique(np.quantile(known, quantiles, method="nearest"))
        if len(knots) == 1:
            knots = np.unique([known.min(), knots[0], known.max()])
        filled = np.where(blank, np.median(known), values)
        features += [np.interp(filled, knots[at : at + 2], [0, 1]) for at in range(len(knots) - 1)]
    return np.array(features, np.float32).reshape(-1, len(values))


def _later_gains(
    model: Matrix, bases: dict[int, Matrix], outcome: Floats, periods: Sequence[slice]
) -> dict[int, float]:
    chance = _fitted(model, outcome)
    root = np.sqrt(chance * (1 - chance)).astype(np.float32)
    residuals = ((outcome - chance) / root).astype(np.float32)
    weighted = model * root
    inverse = np.linalg.inv((weighted @ weighted.T).astype(np.float64) + np.eye(len(model)))
    projector = inverse.astype(np.float32) @ weighted
    stacked = np.vstack(list(bases.values())) * root
    stacked -= (stacked @ projector.T) @ weighted
    own = np.split(stacked, np.cumsum([len(basis) for basis in bases.values()])[:-1])
    return {at: _gain(x, residuals, periods) for at, x in zip(bases, own, strict=True)}


def _gain(x: Matrix, residuals: Matrix, periods: Sequence[slice]) -> float:
    gain, slope_so_far, curvature_so_far = 0.0, np.zeros(len(x)), _RIDGE * np.eye(len(x))
    for period in periods:
        slope, curvature = x[:, period] @ residuals[period], x[:, period] @ x[:, period].T
        step = np.linalg.solve(curvature_so_far, slope_so_far)
        gain += float(slope @ step - step @ curvature @ step / 2)
        slope_so_far, curvature_so_far = slope_so_far + slope, curvature_so_far + curvature
    return gain


def _fitted(model: Matrix, outcome: Floats) -> Floats:
    """Each row's chance, by Newton's method on the ridge logistic regression."""
    x, weights = model.astype(np.float64), np.zeros(len(model))
    for _ in range(25):
        chance = expit(weights @ x)
        curvature = (x * (chance * (1 - chance))) @ x.T + np.eye(len(x))
        step = np.linalg.solve(curvature, x @ (outcome - chance) - weights)
        weights += step
        if abs(step).max() < 0.01:
            break
    fitted: Floats = expit(weights @ x).clip(1e-4, 1 - 1e-4)
    return fitted
