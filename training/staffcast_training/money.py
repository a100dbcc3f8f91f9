"""Restating money, so that a model cannot tell the year by it.

Pay rises every year. Left as it is, it marks the year that a row comes from, and next year's
amounts all look high.
"""

from datetime import date

import numpy as np

from staffcast.intake.vocabulary import speaks_of
from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Field, Number
from staffcast.schema.fields.inflation import Inflation
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.dates import DAYS_PER_YEAR
from staffcast.values.horizons import Days
from staffcast.values.odds import Floats

_FEWEST_AMOUNTS = 12  # distinct ones. A pay grade is no amount
_LARGE_AMOUNT = 3000  # past any year, age, score or count of hours
_LEAST_GROWTH = 0.005  # a year
_TREND_YEARS = 4
_STANDARD_ERRORS = 2
_FEWEST_LEAVERS = 20


def is_money(field: Field, values: Matrix) -> bool:
    """Named as pay, or too large to be much else."""
    if not isinstance(field, Number) or field.percent:
        return False
    amounts = values[values > 0]
    if len(np.unique(amounts)) < _FEWEST_AMOUNTS:
        return False
    return speaks_of("pay", field.header) or bool(np.median(amounts) >= _LARGE_AMOUNT)


def inflation_over_rosters(amounts: Matrix, days: Days) -> Inflation | None:
    """From the middle half of each roster's amounts, which a few large ones cannot move."""
    paid = amounts > 0
    logs, days = np.log(amounts[paid].astype(np.float64)), days[paid]
    order = np.lexsort((logs, days))
    rosters, first, sizes = np.unique(days[order], return_index=True, return_counts=True)
    enough = sizes >= 4 * SMALLEST_GROUP
    rosters = rosters[enough]
    if len(rosters) < 2:
        return None
    middles = [
        logs[order[start + size // 4 : start + size - size // 4]].mean()
        for start, size in zip(first[enough], sizes[enough], strict=True)
    ]
    levels, years = np.array(middles) - middles[-1], _years(rosters, rosters[-1])
    if np.polyfit(years, levels, 1)[0] < _LEAST_GROWTH:
        return None
    recent = years >= min(-_TREND_YEARS, years[-2])
    growth = max(0, np.polyfit(years[recent], levels[recent], 1)[0])
    return Inflation(
        days=tuple(rosters.tolist()),
        levels=tuple(np.exp(levels).round(4).tolist()),
        yearly_factor=round(float(np.exp(growth)), 4),
    )


def inflation_among_leavers(
    amounts: Matrix, exits: Days, stays: Floats, as_of: np.datetime64
) -> Inflation | None:
    """From last amounts, by the day of the exit, among those who stayed equally long."""
    paid = amounts > 0
    if paid.sum() < _FEWEST_LEAVERS:
        return None
    logs, stays = np.log(amounts[paid].astype(np.float64)), stays[paid]
    by_stay = np.column_stack([np.ones(len(logs)), stays, np.log1p(stays)])
    both = np.column_stack([_years(exits[paid], as_of), logs])
    years, logs = (both - by_stay @ np.linalg.lstsq(by_stay, both)[0]).T
    spread = max(float(years @ years), 1e-9)
    growth = years @ logs / spread
    error = (logs - growth * years).std() / np.sqrt(spread)
    if growth < max(_LEAST_GROWTH, _STANDARD_ERRORS * error):
        return None
    day = date.fromisoformat(str(as_of))
    return Inflation(days=(day,), levels=(1.0,), yearly_factor=round(float(np.exp(growth)), 4))


def restated(amounts: Matrix, days: Days, inflation: Inflation) -> Matrix:
    """Amounts of these days, as `Number.read` would give each on its day."""
    distinct, place = np.unique(days, return_inverse=True)
    levels = np.array([inflation.level(day) for day in distinct.tolist()])
    return np.asarray(amounts / levels[place], np.float32)


def _years(days: Days, since: np.datetime64) -> Floats:
    return np.asarray((days - since).astype(np.float64) / DAYS_PER_YEAR)
