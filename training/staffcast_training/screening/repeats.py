"""Finding equal rows, and the rows that must stay on one side of a split."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from staffcast.schema.encoder import Matrix
from staffcast_training.columns.column import Codes

Hashes = NDArray[np.uint64]


def hash_rows(columns: Iterable[NDArray[Any]], rows: int) -> Hashes:
    """Equal for equal rows of integers. Polars' own hash may change between releases."""
    hashes = np.zeros(rows, np.uint64)
    for column in columns:  # SplitMix64's mixing
        hashes += column.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            hashes ^= hashes >> np.uint64(shift)
            hashes *= np.uint64(factor)
    return hashes


def hash_profiles(matrix: Matrix) -> Hashes:
    # Adding zero makes -0.0 and 0.0 one value.
    columns = (
        np.where(np.isnan(column), np.inf, column + 0).view(np.uint32) for column in matrix.T
    )
    return hash_rows(columns, len(matrix))


def group_rows(profiles: Codes, people: Codes, *, dated: bool) -> Codes:
    """Equal rows and one person's rows together, or the latter alone where both cannot be had.

    Over the years people pass through each other's profiles, which can chain them all into one.
    """
    groups = link(profiles, people)
    rows = len(groups)
    largest = rows / 50 if dated else max(rows / 5, 2 * np.bincount(profiles).max())
    return people if np.bincount(groups).max() > largest else groups


def link(profiles: Codes, people: Codes) -> Codes:
    """(rows,) the connected components of rows that share a profile or a person."""
    labels = profiles
    while True:
        merged = _least_within(profiles, _least_within(people, labels))
        if np.array_equal(merged, labels):
            return labels
        # Labels name profiles. Following each to that profile's own label halves long chains.
        parent = np.arange(profiles.max() + 1)
        np.minimum.at(parent, labels, merged)
        while not np.array_equal(parent, parent[parent]):
            parent = parent[parent]
        labels = parent[merged]


def _least_within(groups: Codes, labels: Codes) -> Codes:
    least = np.full(groups.max() + 1, labels.max())
    np.minimum.at(least, groups, labels)
    return least[groups]
