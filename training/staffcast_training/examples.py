"""Encoded, labelled rows: what the data check hands to the models."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Field
from staffcast_training.periods import Windows

Rows = NDArray[np.intp]

_USUAL_EXITS = 20


@dataclass(frozen=True)
class Examples:
    fields: tuple[Field, ...]
    matrix: Matrix  # (rows, fields), from the serving encoder; NaN is a blank
    outcome: NDArray[np.int8]  # (rows,) of 0 or 1
    groups: NDArray[np.int64]  # (rows,); equal rows, and one person's rows, share a group
    windows: Windows | None = None  # where the outcomes come from dates

    def __len__(self) -> int:
        return len(self.outcome)

    def take(self, rows: NDArray[Any]) -> Self:
        return replace(
            self,
            matrix=self.matrix[rows],
            outcome=self.outcome[rows],
            groups=self.groups[rows],
            windows=self.windows and self.windows.take(rows),
        )

    def weights(self) -> NDArray[np.float64]:
        """(rows,) for a model of who leaves, which should not learn when they left.

        Recent dates count for more, and an exit counts once however many windows hold it. Exits
        are weighted to give every date the same odds, whatever its year or its window's length.
        """
        if self.windows is None:
            return np.ones(len(self))
        _, first, day = np.unique(self.windows.days, return_index=True, return_inverse=True)
        exits, stays = np.bincount(day, self.outcome), np.bincount(day, 1 - self.outcome)
        lengths = self.windows.lengths[first]
        usual = (exits.sum() + 1) / (stays @ lengths + 1)
        # A date with few exits is taken to be much like the others.
        odds = (exits + _USUAL_EXITS) / (stays + _USUAL_EXITS / (usual * lengths))
        balance = np.where(self.outcome, (usual / odds)[day], 1)
        return np.asarray(balance * self.windows.recency / self.windows.overlap)

    def sample(self, most: int, seed: int) -> Self:
        """At most this many rows, drawn at random and kept in order."""
        return self.take(np.sort(np.random.default_rng(seed).permutation(len(self))[:most]))

    def select(self, columns: Sequence[int]) -> Self:
        fields = tuple(self.fields[column] for column in columns)
        return replace(self, fields=fields, matrix=np.ascontiguousarray(self.matrix[:, columns]))

    def folds(self, count: int, seed: int) -> Iterator[tuple[Rows, Rows]]:
        """(training, validation) rows. Groups stay whole, and outcomes are spread evenly."""
        _, group, sizes = np.unique(self.groups, return_inverse=True, return_counts=True)
        positives = np.bincount(group, self.outcome)
        shuffle = np.random.default_rng(seed).permutation(len(sizes))
        # Deal like groups out in turn. scikit-learn's StratifiedGroupKFold loops in Python.
        order = np.lexsort((shuffle, sizes, positives > 0))
        fold = (np.argsort(order) % count)[group]
        for index in range(count):
            yield np.flatnonzero(fold != index), np.flatnonzero(fold == index)
