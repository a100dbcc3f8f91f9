"""How far the number of leavers in a group may fall from the sum of its probabilities.

With q the probabilities as out-of-fold validation corrects them, V = sum of q (1 - q), N people in
the group and n training rows, the error's mean square is

    V                             chance: who actually leaves
    + V * (N / n) * (1 + chi2)    the training sample: n / (1 + chi2) of its rows are like the group
    + max(0, bias^2 - its noise)  miscalibration: bias = sum of (q - p)

The second term is shared by everyone in the group, so it does not average away as N grows.
"""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from staffcast.bundle.summary import Calibration, Distribution, TrainingSummary, bins_of
from staffcast.schema.encoder import Matrix
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.odds import Floats, logit, sigmoid

Labels = NDArray[np.intp]  # (people,), numbered from 0 with no gaps

CONFIDENCE = 0.9

_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


def leaver_intervals(
    summary: TrainingSummary, matrix: Matrix, probabilities: Floats, groups: Labels
) -> NDArray[np.int64]:
    """(groups, 2): the fewest and the most leavers that are likely in each group."""
    sizes, expected = np.bincount(groups), np.bincount(groups, probabilities)
    chance, miscalibration = _validated_errors(summary.calibration, probabilities, groups)
    novelty = [_chi2(*pair, groups) for pair in zip(summary.inputs, matrix.T, strict=True)]
    sampling = chance * sizes / sum(summary.scores.counts) * (1 + np.max(novelty, axis=0))
    spread = np.sqrt(chance + sampling + miscalibration)
    # On the arcsine scale a share is nearly normal, even when it is close to 0 or 1.
    share = np.clip(expected / sizes, 1e-3, 1 - 1e-3)
    margin = _Z * spread / (2 * sizes * np.sqrt(share * (1 - share)))
    angles = np.clip(np.arcsin(np.sqrt(share)) + [-margin, margin], 0, np.pi / 2)  # noqa: RUF005
    low, high = np.rint(sizes * np.sin(angles) ** 2)
    ends = [np.minimum(low, np.floor(expected)), np.maximum(high, np.ceil(expected))]
    return np.column_stack(ends).astype(np.int64)


def _validated_errors(
    calibration: Calibration, probabilities: Floats, groups: Labels
) -> tuple[Floats, Floats]:
    """Each group's V, and its squared bias beyond what validation's own noise explains."""
    log_odds = logit(probabilities)
    rates = sigmoid(calibration.intercept + calibration.slope * log_odds)
    variances = rates * (1 - rates)
    chance = np.bincount(groups, variances).astype(np.float64)
    gradient = np.array([chance, np.bincount(groups, variances * log_odds)])  # (2, groups)
    noise = (gradient * (np.array(calibration.covariance) @ gradient)).sum(axis=0)
    return chance, np.maximum(0, np.bincount(groups, rates - probabilities) ** 2 - noise)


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
