"""When, within the horizon, people leave: the season, and how the hazard tilts as months pass."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.stats import norm

from staffcast.analysis.forecast.intervals import CONFIDENCE
from staffcast.bundle.summary import Shocks
from staffcast.bundle.timing import Timing
from staffcast.inference.horizons import month_weights
from staffcast.values.horizons import Days, add_months
from staffcast.values.odds import Floats
from staffcast_training.periods import Windows

_FEWEST_EXITS = 30
_MOST_EXITS = 20_000
_TILT_WIDTH, _TILT_BY_RISK_WIDTH = 0.4, 0.3  # of their normal priors
_QUIETEST_MONTH = 0.02  # against an average one
_PRIOR_MONTHS = 6
_Z = norm.ppf((1 + CONFIDENCE) / 2)


class Learnt(NamedTuple):
    timing: Timing
    month_margin: float  # as in `Shocks.month`


def learn_timing(windows: Windows, probabilities: Floats, months_apart: int | None) -> Learnt:
    """`months_apart` is the time between rosters, where exits have no dates of their own."""
    counted = ~np.isnat(windows.periods)
    exits = windows.exits[counted & windows.left]
    recorded_every = _months_between_exits(exits)
    if recorded_every > 1:
        return Learnt(Timing(months_told_apart=recorded_every), Shocks().month)
    timing = Timing(months_told_apart=months_apart or 1)
    if len(exits) < _FEWEST_EXITS or 2 * timing.months_told_apart > max(windows.months, 2):
        return Learnt(timing, Shocks().month)
    seen, due = _by_calendar_month(windows.take(counted), probabilities[counted])
    season = _season(seen, due)
    timing = _with_tilt(timing.model_copy(update={"season": season}), windows, probabilities)
    # A model's own horizon gets no help from the season, so below a year that is a shock too.
    margin = _month_margin(seen, due * season if windows.months >= 12 else due)
    return Learnt(timing, max(margin, Shocks().month) if timing.months_told_apart > 1 else margin)


def _months_between_exits(exits: Days) -> int:
    """More than 1 where exits were dated to the end of a quarter or a year."""
    months = np.unique(exits.astype("datetime64[M]")).astype(np.int64)
    if len(exits) < _FEWEST_EXITS or len(months) < 2:
        return 1
    return int(np.gcd.reduce(np.diff(months)))


def _by_calendar_month(windows: Windows, probabilities: Floats) -> tuple[Floats, Floats]:
    """(periods, 12): the exits that were seen, and where they were due at an even hazard."""
    periods = windows.by_period()
    seen, due = np.zeros((2, len(periods), 12))
    for place, period in enumerate(periods):
        own, chances = windows.take(period.rows), probabilities[period.rows]
        seen[place] = np.bincount(_calendar_month(own.exits[own.left]), minlength=12)
        for day in np.unique(own.days):
            that_day = own.days == day
            days = np.arange(day + 1, own.ends[that_day][0] + 1)
            passed = (days - day) / (add_months(day, own.months) - day)
            # Weighted by risk, since it is the likely leavers who are used up as time passes.
            risks = chances[that_day]
            remaining = (1 - risks @ risks / risks.sum()) ** passed
            due[place] += np.bincount(_calendar_month(days), remaining * risks.sum(), 12)
        due[place] *= seen[place].sum() / due[place].sum()
    return seen, due


def _calendar_month(days: Days) -> NDArray[np.int64]:
    return days.astype("datetime64[M]").astype(np.int64) % 12


def _season(seen: Floats, due: Floats) -> tuple[float, ...]:
    """Each month's ratio of seen to due, shrunk as far as the years disagree about it."""
    totals = np.maximum(due.sum(axis=0), 1e-9)
    ratios = np.where(due.any(axis=0), seen.sum(axis=0) / totals, 1)
    cells = np.count_nonzero(due) - np.count_nonzero(due.any(axis=0)) - (len(due) - 1)
    fitted = due * ratios
    pearson = ((seen - fitted) ** 2 / np.maximum(fitted, 1e-9)).sum()
    noise = max(1, (pearson + _PRIOR_MONTHS) / (max(int(cells), 0) + _PRIOR_MONTHS)) / totals
    real = max(0, ((ratios - 1) ** 2 / noise).sum() - 11) / (1 / noise).sum()
    season = np.maximum(1 + (ratios - 1) * real / (real + noise), _QUIETEST_MONTH)
    return tuple((season / season.mean()).round(3).tolist())


def _month_margin(seen: Floats, due: Floats) -> float:
    """By the method of moments: the spread of months beyond what counting noise explains."""
    used = due >= 1
    prior = (Shocks().month / _Z) ** 2
    worth = (prior / (prior + 1 / due[used])) ** 2
    excess = (seen[used] / due[used] - 1) ** 2 - 1 / due[used]
    # A season that was fitted to these same months makes them look calmer than the next will be.
    freedom = max(0, len(due) - 1) / len(due)
    variance = (_PRIOR_MONTHS * prior + max(0, worth @ excess)) / (
        _PRIOR_MONTHS + freedom * worth.sum()
    )
    return round(float(_Z * np.sqrt(variance)), 4)


def _with_tilt(timing: Timing, windows: Windows, probabilities: Floats) -> Timing:
    """The likeliest tilts, given the month in which each leaver left."""
    horizon = windows.months
    rows = np.flatnonzero(windows.left & (windows.lengths == 1))[:_MOST_EXITS]
    if horizon == 1 or len(rows) < _FEWEST_EXITS:
        return timing
    hazards = -np.log1p(-probabilities[rows].clip(1e-4, 1 - 1e-4))
    timing = timing.model_copy(
        update={"typical_log_hazard": round(float(np.log(hazards).mean()), 3)}
    )
    days, day = np.unique(windows.days[rows], return_inverse=True)
    month_ends = add_months(days[:, np.newaxis], np.arange(1, horizon + 1))
    month = (windows.exits[rows, np.newaxis] > month_ends[day]).sum(axis=1)
    flat = np.ones(1)
    seasons = np.vstack([month_weights(timing, horizon, flat, each) for each in days.tolist()])[day]
    each = np.arange(len(rows))

    def tilted(tilts: Floats) -> Timing:
        return timing.model_copy(update={"tilt": tilts[0], "tilt_by_risk": tilts[1]})

    def loss(tilts: Floats) -> float:
        weights = seasons * month_weights(tilted(tilts), horizon, hazards, None)
        monthly = weights * (hazards / weights.sum(axis=1))[:, np.newaxis]
        before = (monthly.cumsum(axis=1) - monthly)[each, month]
        likelihood = np.log(-np.expm1(-monthly[each, month])) - before
        prior = (tilts[0] / _TILT_WIDTH) ** 2 + (tilts[1] / _TILT_BY_RISK_WIDTH) ** 2
        return float(prior / 2 - likelihood.sum() / windows.overlap)

    best = minimize(loss, np.zeros(2), bounds=[(-3, 3), (-1, 1)]).x
    return tilted(best.round(3).tolist())
