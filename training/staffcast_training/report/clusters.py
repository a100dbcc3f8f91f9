"""The search's clustering, coarsened until it shows groups and never a person."""

from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import ClusterNode, to_tree

from staffcast.tasks import SMALLEST_GROUP
from staffcast_training.report.views import Slice

_MOST_CLUSTERS = 6
_SMALLEST_SHARE = 0.02
_GRID = 10
_FEWEST = 2 * SMALLEST_GROUP


class Join(NamedTuple):
    height: float
    children: tuple[tuple[float, float], tuple[float, float]]  # the (position, height) of each


class Cell(NamedTuple):
    """The centre of a grid square on two principal components, and the rows that fall in it."""

    x: float
    y: float
    rows: int
    rate: float


class ClusterView:
    def __init__(
        self, linkage: NDArray[Any], points: NDArray[Any], outcome: NDArray[Any], table_rate: float
    ) -> None:
        """The sample may be richer in leavers than the table, so its rates are scaled back."""
        sample_rate = outcome.mean()
        self._weights = np.where(outcome, table_rate, 1 - table_rate)
        self._weights /= np.where(outcome, sample_rate, 1 - sample_rate)
        root = to_tree(linkage)
        self._fewest = max(_FEWEST, _SMALLEST_SHARE * len(points))
        self._splits = self._top_splits(root)
        self.rows = len(points)
        self._outcome = outcome
        self._plane, self.variance = _principal_components(points)
        self.joins: list[Join] = []
        self.leaves: list[Slice] = []
        self.centres: dict[str, tuple[float, float]] = {}
        self._lay_out(root)

    @property
    def cells(self) -> list[Cell]:
        """The grid squares that hold enough rows. The grid's ends are not anyone's position."""
        low, high = np.quantile(self._plane, [0.02, 0.98], axis=0).round(1)
        step = np.maximum(high - low, 0.1) / _GRID  # (2,)
        squares, square, rows = np.unique(
            (self._plane - low) // step, axis=0, return_inverse=True, return_counts=True
        )
        leavers = np.bincount(square.ravel(), self._outcome * self._weights)
        rates = leavers / np.bincount(square.ravel(), self._weights)
        return [
            Cell(x, y, int(count), rate)
            for (x, y), count, rate in zip(low + (squares + 0.5) * step, rows, rates, strict=True)
            if count >= _FEWEST
        ]

    def _top_splits(self, root: ClusterNode) -> dict[int, ClusterNode]:
        """For each node that is drawn divided, the node at which it divides. Highest first."""
        splits: dict[int, ClusterNode] = {}
        open_nodes = {root.id: self._first_real_split(root)}
        while len(splits) + 1 < _MOST_CLUSTERS:
            divisible = {key: node for key, node in open_nodes.items() if node is not None}
            if not divisible:
                break
            key = max(divisible, key=lambda key: divisible[key].dist)
            splits[key] = split = divisible[key]
            del open_nodes[key]
            open_nodes |= {c.id: self._first_real_split(c) for c in (split.left, split.right)}
        return splits

    def _first_real_split(self, node: ClusterNode) -> ClusterNode | None:
        """Average linkage sheds outliers a few at a time. Those stay in the enclosing cluster."""
        while not node.is_leaf():
            small, large = sorted((node.left, node.right), key=lambda child: child.count)
            if small.count >= self._fewest:
                return node
            node = large
        return None

    def _lay_out(self, node: ClusterNode) -> tuple[float, float]:
        if (split := self._splits.get(node.id)) is None:
            rows, label = node.pre_order(), ascii_uppercase[len(self.leaves)]
            rate = np.average(self._outcome[rows], weights=self._weights[rows])
            self.leaves.append(Slice(label, len(rows), rate))
            self.centres[label] = tuple(self._plane[rows].mean(axis=0))
            return len(self.leaves) - 1, 0
        left, right = self._lay_out(split.left), self._lay_out(split.right)
        self.joins.append(Join(split.dist, (left, right)))
        return (left[0] + right[0]) / 2, split.dist


def _principal_components(points: NDArray[Any]) -> tuple[NDArray[Any], list[float]]:
    """(rows, 2) coordinates, and the share of the variance along each."""
    centred = np.pad(points - points.mean(axis=0), ((0, 0), (0, 1)))  # one input is still a plane
    variances, directions = np.linalg.eigh(centred.T @ centred)
    shares = np.abs(variances[:-3:-1]) / (variances.sum() or 1)
    return centred @ directions[:, :-3:-1], shares.tolist()
