"""What a bundle remembers about its training data. Nothing here describes one person."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel


class Distribution(BaseModel, frozen=True):
    """Rows counted in the bins that `edges` make, and then the blanks.

    Each category has a bin of its own, and the last of them holds the unseen and rare ones.
    """

    edges: tuple[float, ...]
    counts: tuple[int, ...]  # two more than there are edges; any count from 1 to 4 is stored as 2


class Background(BaseModel, frozen=True):
    """Invented employees who together resemble the training data. Explanations start from them."""

    points: tuple[tuple[float | None, ...], ...]  # (points, inputs), encoded; None is a blank
    weights: tuple[float, ...]  # they add up to 1
    typical: tuple[float | None, ...] = ()  # each input's, encoded; format 1 has none


class Calibration(BaseModel, frozen=True):
    """How outcomes followed out-of-fold scores: logit(rate) = intercept + slope * logit(score)."""

    intercept: float
    slope: float
    covariance: tuple[tuple[float, float], tuple[float, float]]  # of those two estimates


class Shocks(BaseModel, frozen=True):
    """How far good and bad times move the log-odds of leaving, either way, nine times in ten.

    The defaults are the prior, for a model whose table had no past to learn them from.
    """

    shared: float = 0.36  # a year, for everyone at once
    group: float = 0.15  # a year, for one group beyond that
    month: float = 0.5  # one month, against the rest of its year


class TrainingSummary(BaseModel, frozen=True):
    inputs: tuple[Distribution, ...]  # in the order of the model's inputs
    scores: Distribution  # of the training rows
    unseen_scores: Distribution  # out of fold: a model is less sure of people it has not seen
    background: Background
    calibration: Calibration
    shocks: Shocks = Shocks()
    effective_rows: int | None = None  # learnt from, where the rest describes only today's staff


def bins_of(edges: Sequence[float], values: NDArray[Any]) -> NDArray[np.intp]:
    """Each value's place in `Distribution.counts`. A value on an edge falls in the bin below."""
    return np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))


def count_in_bins(edges: Sequence[float], values: NDArray[Any]) -> NDArray[np.intp]:
    return np.bincount(bins_of(edges, values), minlength=len(edges) + 2)
