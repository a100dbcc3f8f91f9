"""Which groups a forecast may show without describing anyone."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from staffcast.intake.cells import Positions
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.odds import Floats

HidesEveryone = Callable[[Positions], bool]

_LARGEST_PART = 0.75


def enough_people(persons: NDArray[Any]) -> HidesEveryone:
    """`persons` has a number for each row. Rows that share one are one person."""
    return lambda rows: len(set(persons[rows].tolist())) >= SMALLEST_GROUP


def enough_contributors(persons: NDArray[Any], parts: Floats) -> HidesEveryone:
    """For a total of `parts`. It gives away a part that stands nearly alone, or dwarfs the rest."""
    enough = enough_people(persons)

    def hides_everyone(rows: Positions) -> bool:
        sizes = np.abs(parts[rows])
        return enough(rows[sizes > 0]) and bool(sizes.max() <= _LARGEST_PART * sizes.sum())

    return hides_everyone


def showable(groups: Mapping[int, Positions], hides_everyone: HidesEveryone) -> set[int]:
    """The groups that may be shown beside the total.

    The total minus the groups shown gives away the rest. So the smallest groups join the rest until
    it, too, is safe to know.
    """
    by_size = sorted(groups, key=lambda group: -len(groups[group]))
    shown = [g for g in by_size if hides_everyone(groups[g])]
    rest = np.concatenate([np.empty(0, np.intp), *(groups[g] for g in groups.keys() - shown)])
    while shown and len(rest) and not hides_everyone(rest):
        rest = np.concatenate([rest, groups[shown.pop()]])
    return set(shown)


def members(labels: NDArray[np.intp], people: Positions) -> dict[int, Positions]:
    """Some people, by their label."""
    ordered = people[np.argsort(labels[people], kind="stable")]
    found, starts = np.unique(labels[ordered], return_index=True)
    return dict(zip(found.tolist(), np.split(ordered, starts)[1:], strict=True))
