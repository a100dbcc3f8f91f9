"""Which groups a forecast may show without describing anyone."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from staffcast.tasks import SMALLEST_GROUP

People = NDArray[np.intp]
HidesEveryone = Callable[[People], bool]


def head_count(ids: Iterable[str | None]) -> int:
    """Rows that share an id are one person, and a row with none is a person of its own."""
    return len({each or at for at, each in enumerate(ids)})


def enough_people(ids: Sequence[str | None]) -> HidesEveryone:
    return lambda people: head_count(ids[at] for at in people.tolist()) >= SMALLEST_GROUP


def showable(
    groups: Mapping[int, People], hides_everyone: HidesEveryone, hidden: Sequence[int] = ()
) -> set[int]:
    """The groups that may be shown beside the total. Those in `hidden` are known not to be.

    The total minus the groups shown gives away the rest. So the smallest groups join the rest until
    it, too, is safe to know.
    """
    by_size = sorted(groups, key=lambda group: -len(groups[group]))
    shown = [g for g in by_size if g not in hidden and hides_everyone(groups[g])]
    rest = np.concatenate([np.empty(0, np.intp), *(groups[g] for g in groups.keys() - shown)])
    while shown and len(rest) and not hides_everyone(rest):
        rest = np.concatenate([rest, groups[shown.pop()]])
    return set(shown)


def members(labels: NDArray[np.intp], people: People) -> dict[int, People]:
    """Some people, by their label."""
    ordered = people[np.argsort(labels[people], kind="stable")]
    found, starts = np.unique(labels[ordered], return_index=True)
    return dict(zip(found.tolist(), np.split(ordered, starts)[1:], strict=True))
