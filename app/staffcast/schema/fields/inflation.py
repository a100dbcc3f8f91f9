"""How an amount of money has risen with time."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from staffcast.values.dates import DAYS_PER_YEAR

_MOST_YEARS = 30  # keeps the level finite on any day


@dataclass(frozen=True, kw_only=True)
class Inflation:
    """The usual amount on each of `days`, against the usual amount on the last of them."""

    days: tuple[date, ...]  # earliest first
    levels: tuple[float, ...]  # the last is 1
    yearly_factor: float  # before the first day and after the last

    def level(self, day: date) -> float:
        if day >= self.days[-1]:
            return self._growth(self.days[-1], day)
        if day <= self.days[0]:
            return self.levels[0] * self._growth(self.days[0], day)
        return float(np.interp(day.toordinal(), [d.toordinal() for d in self.days], self.levels))

    def _growth(self, since: date, until: date) -> float:
        years = min(max((until - since).days / DAYS_PER_YEAR, -_MOST_YEARS), _MOST_YEARS)
        return float(self.yearly_factor**years)
