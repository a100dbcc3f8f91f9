"""The reported metrics, and their intervals from resampling whole groups of rows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffcast_training.fitted import Probabilities

Metrics = dict[str, float]
Counts = NDArray[np.floating[Any]]

TOP_SHARE = 0.1
_IMAGINED_ROWS = 0.5  # on average, as in Jeffreys' prior


class Metric(NamedTuple):
    title: str
    meaning: str
    is_share: bool = True

    def format(self, value: float) -> str:
        return f"{value:.1%}" if self.is_share else f"{value:.3f}"


METRICS = {
    "roc_auc": Metric("ROC AUC", "How often a real yes outscores a real no.", False),
    "average_precision": Metric(
        "Average precision", "How well the real yeses gather at the top of the list.", False
    ),
    "brier": Metric("Brier score", "The error in the chances given. Lower is better.", False),
    "precision_top_tenth": Metric(
        "Precision in the top tenth", "The real yeses among the tenth scored highest."
    ),
    "accuracy": Metric("Accuracy", "The share of yes or no answers that were right."),
    "precision": Metric("Precision", "The real yeses among those answered yes."),
    "recall": Metric("Recall", "Of the real yeses, the share that was answered yes."),
    "f1": Metric("F1", "Precision and recall in one figure.", False),
}


class Resample(NamedTuple):
    weights: Counts  # (rows,): how often each row was drawn
    # Imagined rows: a no and a yes at the highest score, and at the lowest. Without them, a
    # spotless record on a few rows would get an interval of no width.
    imagined: Counts


class Ranking:
    """Rows gathered by score, highest first. Sorted once, so that each resample is one pass."""

    def __init__(self, outcome: NDArray[np.int8], scores: Probabilities, threshold: float) -> None:
        negated, level = np.unique(-scores, return_inverse=True)
        self._scores = -negated  # (levels,)
        self._cell = 2 * level + outcome  # (rows,)
        self._flagged = self._scores >= threshold

    def metrics(self, resample: Resample | None = None) -> Metrics:
        """Rows with equal scores share their place evenly."""
        no, yes = self._counts(resample)
        found, seen = yes.cumsum(), (no + yes).cumsum()
        positives, rows = found[-1], seen[-1]
        hits, false_alarms = yes[self._flagged].sum(), no[self._flagged].sum()
        squared_error = yes * (1 - self._scores) ** 2 + no * self._scores**2
        return {
            "roc_auc": _ratio((no * (found - yes / 2)).sum(), positives * (rows - positives)),
            "average_precision": _ratio((yes * found / np.maximum(seen, 1)).sum(), positives),
            "brier": _ratio(squared_error.sum(), rows),
            "precision_top_tenth": _ratio(_found_in(TOP_SHARE, seen, found), TOP_SHARE * rows),
            "accuracy": _ratio(rows - false_alarms - (positives - hits), rows),
            "precision": _ratio(hits, hits + false_alarms),
            "recall": _ratio(hits, positives),
            "f1": _ratio(2 * hits, hits + false_alarms + positives),
        }

    def gains(self, shares: Counts) -> Counts:
        """The share of all real yeses that lies in each top share of the rows."""
        no, yes = self._counts(None)
        gains: Counts = _found_in(shares, (no + yes).cumsum(), yes.cumsum()) / yes.sum()
        return gains

    def _counts(self, resample: Resample | None) -> tuple[Counts, Counts]:
        """(levels,) real noes and real yeses."""
        weights, imagined = resample or (None, 0)
        counts = np.bincount(self._cell, weights, minlength=2 * len(self._scores)).astype(float)
        counts[[0, 1, -2, -1]] += imagined
        return counts[0::2], counts[1::2]


def resamples(
    groups: NDArray[np.int64], outcome: NDArray[np.int8], seed: int
) -> Iterator[Resample]:
    """The bootstrap. A group's rows come and go together."""
    generator = np.random.default_rng(seed)
    names, group = np.unique(groups, return_inverse=True)
    # Intervals from many rows are so narrow that fewer draws settle every printed digit.
    for _ in range(int(np.clip(3_000_000 // len(groups), 200, 1000))):
        drawn = generator.integers(len(names), size=len(names))
        weights = np.bincount(drawn, minlength=len(names)).astype(float)[group]
        if 0 < (weights * outcome).sum() < weights.sum():
            yield Resample(weights, generator.poisson(_IMAGINED_ROWS, 4).astype(float))


def interval(values: list[float]) -> tuple[float, float]:
    low, high = np.quantile(values, [0.025, 0.975])
    return float(low), float(high)


def _found_in(share: Any, seen: Counts, found: Counts) -> Any:
    return np.interp(share * seen[-1], np.append(0, seen), np.append(0, found))


def _ratio(part: Any, whole: Any) -> float:
    return float(part / whole) if whole else 0.0
