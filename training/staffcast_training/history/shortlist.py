"""The few candidates that earn a place on later dates. GOKF then chooses among them.

An additive logistic model grows by one input at a time. With r its residuals, W its weights, and X
a candidate's basis less what the model's own can express, a period gives g = X'r and H = X'WX. The
earlier periods' step is b = (H + ridge)^-1 g, and it gains g'b - b'Hb/2 in the next. For noise, the
sum of those gains passes c with a chance of about exp(-c) at most.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Category, Field
from staffcast.values.odds import Floats, sigmoid
from staffcast_training.columns.column import Codes
from staffcast_training.periods import Windows

Values = tuple[Field, Matrix]

MOST_INPUTS = 16
LEAST_GAIN = 1.0  # in log-likelihood
LEAST_SHARE = 0.0002  # of the loss with no inputs, so that a large table is no excuse

_PERIODS = 6
_KNOTS, _KNOTS_OF_GIVEN = (0.02, 0.2, 0.5, 0.8, 0.98), tuple(np.linspace(0.01, 0.99, 10))
_MONTH_KNOTS = (0, 6, 12, 24, 48)
_MOST_LABELS = 30
_RIDGE = 4.0
_MOST_STAYERS = 25_000


def shortlist(
    candidates: Sequence[Values], given: Sequence[Values], past: Windows, first_gain: float
) -> list[int]:
    """The chosen candidates, best first. Without one that gains `first_gain`, there are none."""
    rows, periods, overlap = _by_period(past)
    outcome, dates = past.left[rows].astype(np.float64), past.days[rows]
    bases = {at: _basis(f, values[rows], _KNOTS) for at, (f, values) in enumerate(candidates)}
    # With a level for each date, a clock or a bad year earns nothing.
    levels = (dates == np.unique(dates)[:, None]).astype(np.float32)
    model = np.vstack([10 * levels, *(_basis(f, v[rows], _KNOTS_OF_GIVEN) for f, v in given)])
    share = outcome.mean()
    no_model = -len(rows) * (share * np.log(share) + (1 - share) * np.log1p(-share))

    chosen: list[int] = []
    while bases and len(chosen) < MOST_INPUTS:
        gains = _later_gains(model, bases, outcome, periods, _RIDGE * overlap)
        best = max(gains, key=gains.__getitem__)
        enough = overlap * (LEAST_GAIN if chosen else first_gain)
        if gains[best] < max(enough, LEAST_SHARE * no_model):
            break
        chosen.append(best)
        model = np.vstack([model, bases.pop(best)])
        if len(chosen) % 4 == 0:  # most have shown by now that they add nothing
            kept = sorted(bases, key=gains.__getitem__, reverse=True)[: max(40, len(bases) // 2)]
            bases = {at: basis for at, basis in bases.items() if at in kept}
    return chosen


def _by_period(past: Windows) -> tuple[Codes, list[slice], int]:
    """A sample of the cases in order of period, the periods, and how many windows see each exit.

    Windows may overlap. All the cases that end in one exit go into the period of that exit, or
    the next period would only repeat it. A stayer's goes into any that its window covers.
    """
    rng = np.random.default_rng(0)
    dates, step = np.unique(past.days, return_inverse=True)
    length = past.ends - past.days
    overlap = max(1, round(np.median(length) / np.median(np.diff(dates)))) if len(dates) > 1 else 1
    part = np.where(past.left, (past.exits - past.days) / length, rng.random(len(step)))
    when = step + np.ceil(part * overlap).clip(1, overlap)

    stayers = rng.permutation(np.flatnonzero(~past.left))[:_MOST_STAYERS]
    rows = np.union1d(np.flatnonzero(past.left), stayers)
    rows = rows[np.argsort(when[rows], kind="stable")]
    cuts = when[rows][np.linspace(0, len(rows), _PERIODS, endpoint=False).astype(np.int64)]
    edges = np.append(np.unique(np.searchsorted(when[rows], cuts)), len(rows))
    if len(edges) < 3:  # a lone date is cut in two, so that something is still held out
        edges = np.array([0, len(rows) // 2, len(rows)])
    return rows, [slice(start, stop) for start, stop in pairwise(edges)], overlap


def _basis(field: Field, values: Matrix, quantiles: Sequence[float]) -> Matrix:
    """(features, rows): blank or not, and each common label or a ramp between two quantiles."""
    blank = np.isnan(values)
    known = values[~blank]
    features = [blank]
    if isinstance(field, Category):
        codes, counts = np.unique(known, return_counts=True)
        features += [values == code for code in codes[np.argsort(-counts)[:_MOST_LABELS]]]
    elif len(known):
        knots = np.unique(np.quantile(known, quantiles, method="nearest"))
        if field.phrase and field.phrase.unit == "month":
            knots = np.array(_MONTH_KNOTS)
        elif len(knots) == 1:
            knots = np.unique([known.min(), knots[0], known.max()])
        filled = np.where(blank, np.median(known), values)
        features += [np.interp(filled, knots[at : at + 2], [0, 1]) for at in range(len(knots) - 1)]
    return np.array(features, np.float32).reshape(-1, len(values))


def _later_gains(
    model: Matrix, bases: dict[int, Matrix], outcome: Floats, periods: Sequence[slice], ridge: float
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
    # A steady slope takes less evidence than a curve.
    return {
        at: max(_gain(form, residuals, periods, ridge) for form in (x, x[1:].sum(axis=0)[None]))
        for at, x in zip(bases, own, strict=True)
    }


def _gain(x: Matrix, residuals: Matrix, periods: Sequence[slice], ridge: float) -> float:
    gain, slope_so_far, curvature_so_far = 0.0, np.zeros(len(x)), ridge * np.eye(len(x))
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
        chance = sigmoid(weights @ x)
        curvature = (x * (chance * (1 - chance))) @ x.T + np.eye(len(x))
        step = np.linalg.solve(curvature, x @ (outcome - chance) - weights)
        weights += step
        if abs(step).max() < 0.01:
            break
    fitted: Floats = sigmoid(weights @ x).clip(1e-4, 1 - 1e-4)
    return fitted
