"""How far the leavers in a group may fall from the sum of its probabilities.

There are two kinds of error, whose margins add as squares.

Noise. With q the probabilities as validation corrects them, V = sum of q (1 - q), N people in the
group and n training rows, its mean square is

    V                             chance: who actually leaves
    + V * (N / n) * (1 + chi2)    the training sample: n / (1 + chi2) of its rows are like the group
    + max(0, bias^2 - its noise)  miscalibration: bias = sum of (q - p)

Shocks. A good or bad year moves everyone's log-odds at once, so it never averages away. A group
also has years of its own, and a part of the horizon has months of its own.
"""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from staffcast.bundle.summary import Calibration, Distribution, Shocks, TrainingSummary, bins_of
from staffcast.schema.encoder import Matrix
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.odds import Floats, logit, sigmoid

Labels = NDArray[np.intp]  # (people,), numbered from 0 with no gaps

CONFIDENCE = 0.9

_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
# Layoffs, buyouts and reorganisations have no mirror image, so bad times reach further than good.
# Shocks that are in fact symmetrical still fall inside nine times in ten.
_GOOD, _BAD = 0.9, 1.25


def leaver_intervals(
    summary: TrainingSummary,
    matrix: Matrix,
    probabilities: Floats,
    groups: Labels,
    *,
    months: int | None = None,
) -> NDArray[np.int64]:
    """(groups, 2): the fewest and the most leavers that are likely in each group.

    `probabilities` are for a horizon of `months`, which is None where the model has no horizon.
    """
    each = np.ones(len(groups))
    low, high = np.rint(
        total_intervals(summary, matrix, probabilities, groups, each, months=months)
    ).T
    expected = np.bincount(groups, probabilities)
    ends = [np.minimum(low, np.floor(expected)), np.maximum(high, np.ceil(expected))]
    return np.column_stack(ends).astype(np.int64)


def total_intervals(
    summary: TrainingSummary,
    matrix: Matrix,
    probabilities: Floats,
    groups: Labels,
    amounts: Floats,
    *,
    months: int | None = None,
) -> Floats:
    """(groups, 2): the same for a total over the leavers, such as their pay. No amount is blank."""
    parts = amounts * probabilities, np.minimum(amounts, 0), np.maximum(amounts, 0)
    expected, least, most = (np.bincount(groups, part).astype(np.float64) for part in parts)
    spread = _noise(summary, matrix, probabilities, groups, amounts)
    by_noise = _arcsine_ends(expected - least, spread, most - least) + least
    by_shocks = _shocked_ends(summary.shocks, probabilities, groups, amounts, months)
    below, above = np.hypot(by_noise - expected, by_shocks - expected)
    return np.column_stack(
        [np.maximum(expected - below, least), np.minimum(expected + above, most)]
    )


def _noise(
    summary: TrainingSummary, matrix: Matrix, probabilities: Floats, groups: Labels, amounts: Floats
) -> Floats:
    """(groups,) root mean squares."""
    chance, miscalibration = _validated_errors(summary.calibration, probabilities, groups, amounts)
    novelty = [_chi2(*pair, groups) for pair in zip(summary.inputs, matrix.T, strict=True)]
    rows = summary.effective_rows or sum(summary.scores.counts)
    rows_alike = rows / (1 + np.max(novelty, axis=0))
    return np.asarray(np.sqrt(chance * (1 + np.bincount(groups) / rows_alike) + miscalibration))


def _arcsine_ends(expected: Floats, spread: Floats, most: Floats) -> Floats:
    """(2, groups). On the arcsine scale a share is nearly normal, even close to 0 or 1."""
    whole = np.where(most > 0, most, 1)
    share = np.clip(expected / whole, 1e-3, 1 - 1e-3)
    margin = _Z * spread / (2 * whole * np.sqrt(share * (1 - share)))
    angles = np.arcsin(np.sqrt(share)) + np.array([-margin, margin])
    return np.asarray(most * np.sin(np.clip(angles, 0, np.pi / 2)) ** 2)


def _shocked_ends(
    shocks: Shocks, probabilities: Floats, groups: Labels, amounts: Floats, months: int | None
) -> Floats:
    """(2, groups): the expected totals in a good time and in a bad one."""
    others = 1 - np.bincount(groups) / len(groups)  # everyone's own year is the shared one
    few_months = max(0, 1 / months - 1 / 12) if months else 0
    margins = np.sqrt(shocks.shared**2 + others * shocks.group**2 + few_months * shocks.month**2)
    odds = probabilities / np.maximum(1 - probabilities, 1e-9)
    moved = (1 - 1 / (1 + odds * np.exp(side * margins)[groups]) for side in (-_GOOD, _BAD))
    return np.sort([np.bincount(groups, amounts * chances) for chances in moved], axis=0)


def _validated_errors(
    calibration: Calibration, probabilities: Floats, groups: Labels, amounts: Floats
) -> tuple[Floats, Floats]:
    """Each group's V, and its squared bias beyond what validation's own noise explains."""
    log_odds = logit(probabilities)
    rates = sigmoid(calibration.intercept + calibration.slope * log_odds)
    slopes = amounts * rates * (1 - rates)
    gradient = np.array([np.bincount(groups, slopes), np.bincount(groups, slopes * log_odds)])
    noise = (gradient * (np.array(calibration.covariance) @ gradient)).sum(axis=0)
    bias = np.bincount(groups, amounts * (rates - probabilities))
    return np.bincount(groups, amounts * slopes).astype(np.float64), np.maximum(0, bias**2 - noise)


def _chi2(training: Distribution, values: Matrix, groups: Labels) -> Floats:
    """Each group's chi-squared distance from the training data on one input.

    It is estimated from pairs of people who share a bin, which is unbiased for a small group.
    """
    width, sizes = len(training.counts), np.bincount(groups)
    cells = groups * width + bins_of(training.edges, values)
    counts = np.bincount(cells, minlength=len(sizes) * width).reshape(-1, width)
    shares = np.maximum(training.counts, SMALLEST_GROUP) / sum(training.counts)
    pairs = (counts * (counts - 1) / shares).sum(axis=1)
    return np.asarray(np.maximum(0, pairs / np.maximum(1, sizes * (sizes - 1)) - 1))
