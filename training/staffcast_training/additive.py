"""An additive logistic model: a curve for each number, and an effect for each category.

    log-odds(x) = sum over columns j of effect_j[the bin of x_j]

A curve is a straight line plus a random walk. Each of those parts, and each column's categories,
has a normal prior whose width is learnt by MacKay's evidence rule, so a column of noise fades out.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from staffcast.schema.encoder import Matrix
from staffcast.values.odds import Floats

Bins = NDArray[np.intp]

_SWEEPS = 8
_LONGEST_STEP = 1.5  # in log-odds. Newton's method overshoots where an outcome is rare
_QUANTILES = np.concatenate([[0.003, 0.01], np.linspace(0.025, 0.975, 39), [0.99, 0.997]])
# The prior's widths before any evidence, which count as one coefficient's worth.
_LINE, _WALK_STEP, _CATEGORY, _BLANK, _CONSTANT = 0.3, 0.05, 0.25, 0.5, 100.0


class Term(ABC):
    """One column's effect."""

    effects: Floats  # (bins,), the blanks last

    @abstractmethod
    def bins(self, values: Matrix) -> Bins: ...

    @abstractmethod
    def _step(self, slopes: Floats, curvatures: Floats) -> Floats:
        """The change to `effects`, from each bin's derivatives of the log-likelihood."""

    def improve(self, bins: Bins, log_odds: Floats, outcome: Floats, weights: Floats) -> Floats:
        """Take a step of Newton's method, and give the rows' new log-odds."""
        chances, count = expit(log_odds), len(self.effects)
        slopes = np.bincount(bins, weights * (outcome - chances), count)
        curvatures = np.bincount(bins, weights * chances * (1 - chances), count)
        change = self._step(slopes.astype(np.float64), curvatures.astype(np.float64))
        self.effects = self.effects + change
        return np.asarray(log_odds + change[bins])


def term_for(values: Matrix, labels: int, stiffness: float) -> Term:
    """`labels` is the number of category codes, or 0 for a number. Stiffness narrows the priors."""
    return _Categories(labels, stiffness) if labels else _Curve(values, stiffness)


class Additive:
    """Fitted to (rows, columns) values. An outcome may be a probability."""

    def __init__(
        self,
        matrix: Matrix,
        labels: Sequence[int],
        outcome: Floats,
        weights: Floats,
        stiffness: float = 1,
    ) -> None:
        self.terms = [term_for(*pair, stiffness) for pair in zip(matrix.T, labels, strict=True)]
        share = (weights @ outcome + 0.5) / (weights.sum() + 1)
        self.intercept = float(np.log(share / (1 - share)))
        bins = [term.bins(values) for term, values in zip(self.terms, matrix.T, strict=True)]
        log_odds = np.full(len(matrix), self.intercept)
        for _ in range(_SWEEPS):
            for term, own in zip(self.terms, bins, strict=True):
                log_odds = term.improve(own, log_odds, outcome, weights)

    def effects(self, matrix: Matrix) -> Floats:
        """(columns, rows)."""
        pairs = zip(self.terms, matrix.T, strict=True)
        return np.array([term.effects[term.bins(values)] for term, values in pairs])

    def log_odds(self, matrix: Matrix) -> Floats:
        return np.asarray(self.intercept + self.effects(matrix).sum(axis=0))


class _Categories(Term):
    def __init__(self, labels: int, stiffness: float) -> None:
        self.effects, self._own = np.zeros(labels + 1), np.zeros(labels + 1)
        self._variance, self._stiffness = _CATEGORY**2, stiffness

    def bins(self, values: Matrix) -> Bins:
        return np.nan_to_num(values, nan=len(self.effects) - 1).astype(np.intp)

    def _step(self, slopes: Floats, curvatures: Floats) -> Floats:
        """Each category has an effect of its own, on top of a free constant that all share."""
        precision = self._stiffness / self._variance
        determined = curvatures / (curvatures + precision)
        alone = (slopes - precision * self._own) / (curvatures + precision)
        shared = (slopes.sum() - curvatures @ alone) / max(precision * determined.sum(), 1e-9)
        shared = np.clip(shared, -_LONGEST_STEP, _LONGEST_STEP)
        step = np.clip(alone - determined * shared, -_LONGEST_STEP, _LONGEST_STEP)
        self._own += step
        self._variance = (self._own @ self._own + _CATEGORY**2) / (determined.sum() + 1)
        return np.asarray(step + shared)


class _Curve(Term):
    def __init__(self, values: Matrix, stiffness: float) -> None:
        known = values[~np.isnan(values)]
        cuts = np.quantile(known, _QUANTILES, method="lower") if len(known) else known
        self._edges = np.unique(cuts[cuts < known.max(initial=-np.inf)])
        parts = _curve_parts(known, self._edges)
        self._basis = np.hstack([basis for basis, _ in parts])  # (bins, coefficients)
        self._part = np.repeat(np.arange(len(parts)), [basis.shape[1] for basis, _ in parts])
        self._prior_variances = np.array([width for _, width in parts]) ** 2
        self._variances, self._stiffness = self._prior_variances, stiffness
        self.effects, self._coefficients = np.zeros(len(self._basis)), np.zeros(len(self._part))

    def bins(self, values: Matrix) -> Bins:
        return np.where(np.isnan(values), len(self._edges) + 1, self._edges.searchsorted(values))

    def _step(self, slopes: Floats, curvatures: Floats) -> Floats:
        precisions = self._stiffness / self._variances[self._part]
        covariance = np.linalg.inv((self._basis.T * curvatures) @ self._basis + np.diag(precisions))
        step = covariance @ (self._basis.T @ slopes - precisions * self._coefficients)
        step /= max(1, np.abs(self._basis @ step).max() / _LONGEST_STEP)
        self._coefficients += step
        determined = np.bincount(self._part, 1 - precisions * covariance.diagonal())
        squares = np.bincount(self._part, self._coefficients**2)
        self._variances = (squares + self._prior_variances) / (determined + 1)
        return np.asarray(self._basis @ step)


def _curve_parts(known: Matrix, edges: Matrix) -> list[tuple[Floats, float]]:
    """Each part's (bins, coefficients) basis, and its prior's width."""
    count, bins = len(edges) + 1, edges.searchsorted(known)
    sizes = np.bincount(bins, minlength=count)
    shares = sizes / max(1, len(known))
    means = np.bincount(bins, known, count) / np.maximum(sizes, 1)
    lines = np.column_stack([means, shares.cumsum() - shares / 2])  # in the value, and in its rank
    lines -= shares @ lines
    lines = (lines / np.maximum(np.sqrt(shares @ lines**2), 1e-12)).clip(-4, 4)
    walk = np.tri(count, count - 1, -1)
    no_blank = ((0, 1), (0, 0))
    return [
        (np.pad(lines, no_blank), _LINE),
        # A few wide bins may differ as much as many narrow ones do in all.
        (np.pad(walk - shares @ walk, no_blank), _WALK_STEP * np.sqrt(len(_QUANTILES) / count)),
        (np.eye(count + 1)[:, -1:], _BLANK),
        (np.ones((count + 1, 1)), _CONSTANT),
    ]
