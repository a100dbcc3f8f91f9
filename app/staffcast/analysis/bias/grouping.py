"""A division of rows into named groups, which can be crossed with another or pooled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

UNKNOWN = -1
POOLED = "Small groups together"


@dataclass(frozen=True)
class Grouping:
    name: str
    labels: tuple[str, ...]
    codes: NDArray[np.intp]  # (rows,) positions in `labels`, or UNKNOWN

    @classmethod
    def of(cls, name: str, labels: Sequence[str], codes: NDArray[Any]) -> Self:
        """Keeps only the labels that some row has."""
        return cls._named(name, labels.__getitem__, codes)

    @classmethod
    def _named(cls, name: str, label: Callable[[int], str], codes: NDArray[Any]) -> Self:
        used, codes = np.unique(np.append(UNKNOWN, codes.astype(np.intp)), return_inverse=True)
        return cls(name, tuple(map(label, used[1:].tolist())), codes[1:] - 1)

    def totals(self, values: NDArray[Any] | None = None) -> NDArray[Any]:
        """(labels,) sums of the rows' values, or counts of rows."""
        return np.bincount(self.codes + 1, values, minlength=len(self.labels) + 1)[1:]

    def take(self, rows: NDArray[Any]) -> Self:
        return self.of(self.name, self.labels, self.codes[rows])

    def cross(self, other: "Grouping") -> Self:
        """Both at once. Whoever is unknown in either is unknown here."""
        known = (self.codes != UNKNOWN) & (other.codes != UNKNOWN)
        pairs = np.where(known, self.codes * len(other) + other.codes, UNKNOWN)
        return self._named(
            f"{self.name} and {other.name}",
            lambda pair: f"{self.labels[pair // len(other)]} and {other.labels[pair % len(other)]}",
            pairs,
        )

    def pooled(self, people: NDArray[np.int64], fewest: int, most_groups: int) -> Self:
        """Merge the groups of under `fewest` people, and any past the `most_groups` largest.

        `people` tells rows apart by person. A pool that is itself too small becomes unknown.
        """
        members = pl.DataFrame({"code": self.codes, "person": people}).unique()["code"].to_numpy()
        sizes = np.bincount(members + 1, minlength=len(self) + 1)[1:]
        count = max((sizes < fewest).sum(), len(self) - most_groups)
        small = np.isin(self.codes, np.argsort(sizes, kind="stable")[:count])
        pool = len(self) if len(np.unique(people[small])) >= fewest else UNKNOWN
        return self.of(self.name, (*self.labels, POOLED), np.where(small, pool, self.codes))

    def __len__(self) -> int:
        return len(self.labels)
