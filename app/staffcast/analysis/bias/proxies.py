"""Model inputs that stand in for a protected column."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from staffcast.analysis.bias.grouping import UNKNOWN, Grouping
from staffcast.analysis.bias.groups import group_input
from staffcast.analysis.bias.tables import large_enough
from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Field

LOWEST_STRENGTH = 0.3
_BANDS = 10
_STANDARD_ERRORS = 5  # many pairs are tried, so chance gets a wide berth


@dataclass(frozen=True)
class Proxy:
    input: str
    stands_in_for: str
    group: str  # the one that the input gives away most
    strength: float  # a correlation: 0 tells nothing about the group, and 1 gives it away

    def __str__(self) -> str:
        return (
            f"{self.input} stands in for {self.stands_in_for}, most of all for {self.group} "
            f"(strength {self.strength:.2f} out of 1)."
        )


def find_proxies(
    fields: Sequence[Field], matrix: Matrix, protected: Sequence[Grouping]
) -> list[Proxy]:
    """The inputs that tell a protected group from everyone else, strongest first."""
    inputs = [group_input(f, column, _BANDS) for f, column in zip(fields, matrix.T, strict=True)]
    pairs = (_strongest(each, grouping) for each in inputs for grouping in protected)
    proxies = [proxy for proxy in pairs if proxy and proxy.strength >= LOWEST_STRENGTH]
    return sorted(proxies, key=lambda proxy: -proxy.strength)


def _strongest(values: Grouping, protected: Grouping) -> Proxy | None:
    """The correlation ratio of each group's membership on the input's values, and the largest.

    eta^2 = sum over values v of n_v (p_v - p)^2 / (n p (1 - p)), where p is the group's share.
    By chance alone, n eta^2 is chi-squared on one degree fewer than there are values.
    """
    known = protected.codes != UNKNOWN
    values, protected = values.take(known), protected.take(known)
    rows, degrees = len(values.codes), len(values) - 1
    if len(protected) < 2 or not 0 < degrees < rows - 1:
        return None
    cells = values.codes * len(protected) + protected.codes
    counts = np.bincount(cells, minlength=len(values) * len(protected)).reshape(len(values), -1)
    sizes, shares = counts.sum(axis=1, keepdims=True), counts.sum(axis=0) / rows
    explained = (sizes * (counts / sizes - shares) ** 2).sum(axis=0) / (shares * (1 - shares))
    explained = np.where(large_enough(protected), explained, 0)  # (groups,) of n eta^2
    best = int(explained.argmax())
    if explained[best] < degrees + _STANDARD_ERRORS * np.sqrt(2 * degrees):
        return None
    adjusted = 1 - (1 - explained[best] / rows) * (rows - 1) / (rows - 1 - degrees)
    return Proxy(
        values.name, protected.name, protected.labels[best], round(float(adjusted**0.5), 2)
    )
