"""The KNN index and its vote. It needs no TensorFlow, so knn.joblib opens without it.

The index looks up one neighbour more than it lets vote. That last one sets the radius R, and
a neighbour at distance d votes by its margin R^2 - d^2. One that ties with the last has no
margin and no vote, so it never matters how a tie is broken.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.neighbors import KNeighborsRegressor
from threadpoolctl import threadpool_limits

from staffcast.schema.encoder import Matrix
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.odds import Floats
from staffcast_training.examples import Rows
from staffcast_training.fitted import Probabilities

VOTERS = 7
LEAST_WEIGHT = 1e-12  # keeps the vote defined where every neighbour is equally far
_SAME_POINT_DECIMALS = 4
_SUREST = 0.999


def fading_weights(distances: Floats) -> Floats:
    """A vote fades to nothing at the radius, so the result is continuous as neighbours change."""
    return distances[:, -1:] ** 2 - distances**2 + LEAST_WEIGHT


def equal_weights(distances: Floats) -> Floats:
    """The paper's vote: one each."""
    return np.sign(distances[:, -1:] - distances) + LEAST_WEIGHT


@dataclass(frozen=True)
class Index:
    points: Floats  # (points, embedding)
    chances: Probabilities  # (points,)
    fades: bool

    @property
    def looked_up(self) -> int:
        return min(VOTERS + 1, len(self.points))

    def as_estimator(self) -> Any:
        """Its `predict` takes the encoder's embeddings and gives probabilities."""
        weights = fading_weights if self.fades else equal_weights
        estimator = KNeighborsRegressor(self.looked_up, weights=weights, algorithm="brute")
        return estimator.fit(self.points, self.chances)

    def vote(self, embeddings: Matrix) -> Probabilities:
        return np.asarray(self.as_estimator().predict(embeddings.astype(np.float64)))


def index_people(embeddings: Matrix, outcome: NDArray[np.int8]) -> Index:
    """The paper's index: a point for each employee. Those who coincide share one."""
    _, point = np.unique(embeddings.round(_SAME_POINT_DECIMALS), axis=0, return_inverse=True)
    # Half a vote for each side, so that seven of seven is not a certainty.
    chances = (VOTERS * _means(outcome, point) + 0.5) / (VOTERS + 1)
    return Index(_mean_points(embeddings, point), chances, fades=False)


def index_prototypes(
    embeddings: Matrix, chances: Probabilities, sources: Rows, count: int, seed: int
) -> Index:
    """At most `count` k-means centres of invented profiles, each with their mean probability."""
    cluster = _cluster(embeddings, sources, count, seed)
    means = np.clip(_means(chances, cluster), 1 - _SUREST, _SUREST)
    return Index(_mean_points(embeddings, cluster), means, fades=True)


def _cluster(embeddings: Matrix, sources: Rows, count: int, seed: int) -> Rows:
    """Each profile's cluster. One drawn from too few real rows is shared among the others."""
    count = min(count, len(np.unique(embeddings.round(_SAME_POINT_DECIMALS), axis=0)))
    with threadpool_limits(1):
        clusters = KMeans(count, max_iter=30, random_state=seed).fit(embeddings.astype(np.float64))
    pairs = np.unique(np.column_stack([clusters.labels_, sources]), axis=0)
    broad = np.bincount(pairs[:, 0], minlength=count) >= SMALLEST_GROUP
    distances = clusters.transform(embeddings.astype(np.float64))
    return np.unique(np.where(broad, distances, np.inf).argmin(axis=1), return_inverse=True)[1]


def _means(values: NDArray[Any], group: Rows) -> Floats:
    return np.bincount(group, values) / np.bincount(group)


def _mean_points(embeddings: Matrix, group: Rows) -> Floats:
    return np.column_stack([_means(column, group) for column in embeddings.T])
