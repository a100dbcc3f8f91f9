"""Finding equal rows, and the rows that must stay on one side of a split."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from staffcast.schema.encoder import Matrix
from staffcast.tables.table import Table
from staffcast_training.columns.check import DataCheck
from staffcast_training.columns.column import Codes, Column
from staffcast_training.columns.identity import find_id
from staffcast_training.columns.options import DataOptions

Hashes = NDArray[np.uint64]

_BEYOND_CHANCE = 3  # times as many as chance would give


def distinct_rows(
    table: Table, options: DataOptions, check: DataCheck
) -> tuple[dict[str, Column], str | None]:
    """The columns without copied rows, and the header of the ids.

    Equal rows with an id are one person. Without one, they may be people who look alike. The rows
    come in an order that the file's own has no part in.
    """
    numbers = table.row_numbers.to_numpy()
    whole = {cells.name: Column.of(cells, numbers) for cells in table.frame}
    hashes = hash_rows((column.value_codes for column in whole.values()), len(numbers))
    _, rows = np.unique(hashes, return_index=True)
    columns = {header: column.take(rows) for header, column in whole.items()}
    free = (columns[header] for header in columns if header not in options.named)
    id_header = options.id or find_id(free)

    anonymous = ~whole[id_header].filled if id_header else np.ones(len(numbers), bool)
    doubtful = np.setdiff1d(np.flatnonzero(anonymous), rows, assume_unique=True)
    codes = (column.value_codes[anonymous] for column in whole.values())
    if doubtful.size and not _too_alike_for_chance(list(codes)):
        rows = np.append(rows, doubtful)
        rows = rows[np.argsort(hashes[rows], kind="stable")]
        columns = {header: column.take(rows) for header, column in whole.items()}
        check.notes.append(
            f"Equal rows with no id are kept as different people, since chance explains them: "
            f"{len(doubtful):,} match an earlier row."
        )
    check.removed("repeated rows", len(rows))
    return columns, id_header


def _too_alike_for_chance(codes: Sequence[Codes]) -> bool:
    """Chance is reckoned twice. First as if the columns were independent. Then, since they seldom
    are, from near misses: where people match by chance, others differ in one column only.
    """
    hashes = hash_rows(codes, len(codes[0]))
    _, first, copies = np.unique(hashes, return_index=True, return_counts=True)
    agreement = [np.sum((np.bincount(each + 1) / len(each)) ** 2) for each in codes]
    if _pairs(copies) <= _BEYOND_CHANCE * _pairs(len(hashes)) * np.prod(agreement):
        return False

    def hash_cells(place: int) -> Hashes:
        return hash_rows([codes[place][first] * len(codes) + place], len(first))

    places = range(len(codes))
    whole = sum(map(hash_cells, places))  # a sum, so that one column can be taken out of it
    without = (whole - hash_cells(place) for place in places)
    near_misses = [_pairs(np.unique(rest, return_counts=True)[1]) for rest in without]
    return bool(np.sum(copies > 1) > _BEYOND_CHANCE * np.dot(near_misses, agreement))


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


def _pairs(sizes: Any) -> float:
    """How many pairs can be made within groups of these sizes."""
    return float(np.sum(sizes * (sizes - 1) / 2))
