"""The background of explanations: a few invented employees who stand for the training data.

People are clustered, and each cluster gives one point. Cluster means would huddle near the overall
mean, so each input is spread out again: its values are sorted and cut into slices of the clusters'
sizes, and the cluster with the lowest mean takes the lowest slice's mean, and so on up.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata
from sklearn.cluster import KMeans

from staffcast.bundle.summary import Background
from staffcast.schema.fields import Category, Flag
from staffcast.tasks import SMALLEST_GROUP
from staffcast_training.examples import Examples
from staffcast_training.fitted import Probabilities

# Every point multiplies the cost of an explanation.
POINTS = 8

_SCORE_WEIGHT = 1.0
_LEVELS = 10

Floats = NDArray[np.float64]


def make_background(people: Examples, scores: Probabilities, seed: int) -> Background:
    """`people` has one row for each person."""
    named = [isinstance(field, Category | Flag) for field in people.fields]
    columns = people.matrix.T.astype(np.float64)
    ranks = np.array([_ranks(c, scores, named=n) for c, n in zip(columns, named, strict=True)])
    clusters = _clusters(ranks, scores, seed)
    spread = [
        _spread(c, r, clusters, named=n) for c, r, n in zip(columns, ranks, named, strict=True)
    ]
    return Background(
        points=tuple(zip(*spread, strict=True)),
        weights=tuple((np.bincount(clusters) / len(people)).tolist()),
    )


def _ranks(column: Floats, scores: Floats, *, named: bool) -> Floats:
    """Each person's place from 0 to 1. Categories go by their mean score; blanks come first."""
    keys = np.nan_to_num(column, nan=-np.inf)
    if named:
        codes = np.unique(keys, return_inverse=True)[1]
        keys = _means(scores, codes).argsort().argsort()[codes]
    return np.asarray(rankdata(keys) / len(keys))


def _clusters(ranks: Floats, scores: Floats, seed: int) -> NDArray[np.intp]:
    """(people,) labels by k-means, on the score and on the inputs as far as they bear on it."""
    bearing = np.array([_bearing(column, scores) for column in ranks])
    inputs = ranks.T * bearing
    space = np.column_stack([_unit(inputs), _SCORE_WEIGHT * _unit(scores[:, None])])
    most = min(POINTS, len(space) // SMALLEST_GROUP, len(np.unique(space.round(6), axis=0)))
    for count in range(most, 1, -1):
        labels: NDArray[np.intp] = KMeans(count, n_init=3, random_state=seed).fit_predict(space)
        if np.bincount(labels, minlength=count).min() >= SMALLEST_GROUP:
            return labels
    return np.zeros(len(space), np.intp)


def _bearing(ranks: Floats, scores: Floats) -> float:
    """How much the mean score varies along one input."""
    levels = np.unique((ranks * _LEVELS).astype(int), return_inverse=True)[1]
    return float(_means(scores, levels)[levels].std())


def _spread(
    column: Floats, ranks: Floats, clusters: NDArray[np.intp], *, named: bool
) -> list[float | None]:
    """One input's value at each point."""
    order = _means(ranks, clusters).argsort()
    slices = np.split(column[ranks.argsort()], np.bincount(clusters)[order].cumsum()[:-1])
    return [_typical(slices[place], named=named) for place in order.argsort()]


def _typical(values: Floats, *, named: bool) -> float | None:
    known = values[~np.isnan(values)]
    if len(known) < max(len(values) / 2, min(len(values), SMALLEST_GROUP)):
        return None
    return float(np.bincount(known.astype(int)).argmax() if named else known.mean())


def _means(values: Floats, labels: NDArray[Any]) -> Floats:
    return np.bincount(labels, values) / np.bincount(labels)


def _unit(block: Floats) -> Floats:
    """(rows, columns), scaled to a total variance of 1."""
    return block / (float(np.sqrt(block.var(axis=0).sum())) or 1)
