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
