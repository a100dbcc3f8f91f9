"""When each case was predicted from, and which cases had ended by then."""

from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from staffcast.values.dates import DAYS_PER_YEAR
from staffcast.values.horizons import Days
from staffcast.values.odds import Floats

HALF_LIFE_YEARS = 3  # of a window's weight
FEWEST_EXITS = 5  # to learn from, or to test on


class Period(NamedTuple):
    """About a year of windows that do not overlap, so that each exit is counted once."""

    start: np.datetime64
    earlier: NDArray[np.intp]  # the windows that had ended by its start
    rows: NDArray[np.intp]  # its own


@dataclass(frozen=True, kw_only=True)
class Windows:
    """One for each person and prediction date. Every array is (windows,)."""

    rows: NDArray[np.intp]  # the table's row that describes the person on that date
    days: Days  # the prediction date
    ends: Days
    lengths: Floats  # in horizons. They are 1, except between uneven rosters
    exits: Days  # NaT unless the person left within the window
    periods: Days  # the start of the window's period, or NaT if it overlaps that period's windows
    months: int  # the horizon

    @property
    def left(self) -> NDArray[np.bool_]:
        return ~np.isnat(self.exits)

    @property
    def overlap(self) -> float:
        """How many windows hold a typical exit."""
        return len(self.days) / max(1, int((~np.isnat(self.periods)).sum()))

    @property
    def recency(self) -> Floats:
        """1 on the last date, and less before it."""
        days = (self.days.max() - self.days).astype(np.float64)
        return np.asarray(0.5 ** (days / DAYS_PER_YEAR / HALF_LIFE_YEARS))

    def take(self, chosen: NDArray[Any]) -> Self:
        arrays = {each.name: getattr(self, each.name) for each in fields(self)}
        del arrays["months"]
        return replace(self, **{name: array[chosen] for name, array in arrays.items()})

    def by_period(self) -> list[Period]:
        """The earliest first."""
        return [
            Period(start, np.flatnonzero(self.ends <= start), np.flatnonzero(self.periods == start))
            for start in np.unique(self.periods[~np.isnat(self.periods)])
        ]

    def testable_periods(self) -> list[Period]:
        """Those with enough before them to learn from."""
        left, counted = self.left, ~np.isnat(self.periods)
        return [
            period
            for period in self.by_period()
            if (left & counted)[period.earlier].sum() >= FEWEST_EXITS
            and (~left)[period.earlier].sum() >= FEWEST_EXITS
        ]


def period_starts(days: Days, ends: Days, months: int) -> Days:
    """`Windows.periods` for distinct, sorted prediction dates and the ends of their windows."""
    chain = [len(days) - 1]
    while len(before := np.flatnonzero(ends <= days[chain[-1]])):
        chain.append(int(before[-1]))
    # A short history is still cut in three.
    together = int(np.clip(len(chain) // 3, 1, max(1, 12 // months)))
    starts = np.full_like(days, "NaT")
    for latest in range(0, len(chain), together):
        members = chain[latest : latest + together]
        starts[members] = days[members[-1]]
    return starts


def over_lengths(probabilities: Floats, lengths: Floats) -> Floats:
    """Chances for one horizon, as chances for windows of these lengths."""
    return np.where(lengths == 1, probabilities, 1 - (1 - probabilities) ** lengths)
