"""Invented employees, each of whom stands for a cluster of real ones.

Cluster means would huddle near the overall mean, so each input is spread out again: its values are
sorted and cut into slices of the clusters' sizes, and the cluster with the lowest mean takes the
lowest slice's mean, and so on up. A point's values therefore come from different people.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata
from sklearn.cluster import KMeans

from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Category, Flag
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.odds import Floats
from staffcast_training.examples import Examples

Labels = NDArray[np.intp]

_LEVELS = 10


def summary_points(people: Examples, scores: Floats, count: int, seed: int) -> Matrix:
    """(at most count, inputs). A cluster too small to hide its members gives no point."""
    named = [isinstance(field, Category | Flag) for field in people.fields]
    columns = list(zip(people.matrix.T.astype(np.float64), named, strict=True))
    ranks = np.array([_ranks(column, scores, named=named) for column, named in columns])
    clusters = _clusters(ranks, scores, count, seed)
    spread = [
        _spread(column, places, clusters, named=named)
        for (column, named), places in zip(columns, ranks, strict=True)
    ]
    points: Matrix = np.array(spread, np.float32).T
    return points[np.bincount(clusters) >= min(SMALLEST_GROUP, len(people))]


def _ranks(column: Floats, scores: Floats, *, named: bool) -> Floats:
    """Each person's place from 0 to 1. Numbers put blanks first; categories go by mean score."""
    keys = np.nan_to_num(column, nan=-np.inf)
    if named:
        codes = _numbered(keys)
        keys = _means(scores, codes).argsort().argsort()[codes].astype(np.float64)
    return np.asarray(rankdata(keys) / len(keys))


def _clusters(ranks: Floats, scores: Floats, count: int, seed: int) -> Labels:
    """k-means on the score, and on the inputs as far as the score varies along them."""
    levels = [_numbered(np.floor(places * _LEVELS)) for places in ranks]
    bearing = [_means(scores, level)[level].std() for level in levels]
    space = np.column_stack([_unit(ranks.T * bearing), _unit(scores[:, None])]).round(4)
    count = min(count, len(space) // (2 * SMALLEST_GROUP) or 1, len(np.unique(space, axis=0)))
    return _numbered(KMeans(count, random_state=seed).fit_predict(space))


def _spread(column: Floats, ranks: Floats, clusters: Labels, *, named: bool) -> list[float]:
    """One input's value at each point."""
    order = _means(ranks, clusters).argsort()
    slices = np.split(column[ranks.argsort()], np.bincount(clusters)[order].cumsum()[:-1])
    return [_typical(slices[place], named=named) for place in order.argsort()]


def _typical(values: Floats, *, named: bool) -> float:
    known = values[~np.isnan(values)]
    if len(known) < max(len(values) / 2, min(len(values), SMALLEST_GROUP)):
        return np.nan
    return float(np.bincount(known.astype(int)).argmax() if named else known.mean())


def _numbered(values: Floats) -> Labels:
    return np.unique(values, return_inverse=True)[1]


def _means(values: Floats, labels: Labels) -> Floats:
    return np.bincount(labels, values) / np.bincount(labels)


def _unit(block: Floats) -> Floats:
    """(rows, columns), centred and scaled to a total variance of 1."""
    centred: Floats = block - block.mean(axis=0)
    return centred / max(float(np.sqrt(block.var(axis=0).sum())), 1e-9)
