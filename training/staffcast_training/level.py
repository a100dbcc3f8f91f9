"""The level of leaving: how far everyone's log-odds stood from the model's in each past period.

It is taken to wander from year to year, and each year also has luck of its own. With the two
alike in size, a Kalman filter gives the latest year about three fifths of the say, and less where
it had few exits. The filter's past errors tell how wrong the next year may prove.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit
from scipy.stats import t as student

from staffcast.analysis.forecast.intervals import CONFIDENCE
from staffcast.values.odds import Floats
from staffcast_training.examples import Examples
from staffcast_training.periods import over_lengths

# A year's error, on the log-odds, and how many years of an organisation's own this prior is worth.
PRIOR_ERROR, PRIOR_YEARS = 0.17, 4

# An error's variance over that of one year's wandering, in the filter's steady state.
_ERROR_OVER_STEP = (3 + np.sqrt(5)) / 2
_NEWTON_STEPS = 30


class NextLevel(NamedTuple):
    shift: float  # to add to the log-odds
    margin: float  # as in `Shocks.shared`


def next_level(examples: Examples, log_odds: Floats) -> NextLevel:
    """`log_odds` are the model's, for these examples."""
    assert examples.windows
    shifts, noises = [], []
    for period in examples.windows.by_period():
        own, lengths = log_odds[period.rows], examples.windows.lengths[period.rows]
        shifts.append(shift_to_match(own, float(examples.outcome[period.rows].sum()), lengths))
        chances = over_lengths(expit(own + shifts[-1]), lengths)
        noises.append(1 / float(chances @ (1 - chances)))

    _, errors, by_noise = _filter(shifts, noises, PRIOR_ERROR**2)
    # A year whose count was mostly chance says little of shocks.
    worth = (PRIOR_ERROR**2 / (PRIOR_ERROR**2 + by_noise)) ** 2
    years = PRIOR_YEARS + worth.sum()
    variance = (
        PRIOR_YEARS * PRIOR_ERROR**2 + max(0, float(worth @ (errors**2 - by_noise)))
    ) / years
    margin = student.ppf((1 + CONFIDENCE) / 2, years) * np.sqrt(variance)
    return NextLevel(_filter(shifts, noises, variance)[0], round(float(margin), 4))


def shift_to_match(log_odds: Floats, exits: float, lengths: Floats | None = None) -> float:
    """What to add to the log-odds for windows of these lengths to expect so many exits."""
    exits = min(max(exits, 0.5), len(log_odds) - 0.5)
    shift = 0.0
    for _ in range(_NEWTON_STEPS):
        chances = expit(log_odds + shift)
        within = chances if lengths is None else over_lengths(chances, lengths)
        slopes = chances * (1 - within) * (1 if lengths is None else lengths)
        step = float(np.clip((exits - within.sum()) / max(slopes.sum(), 1e-9), -1, 1))
        shift += step
        if abs(step) < 1e-4:
            break
    return shift


def _filter(
    shifts: list[float], noises: list[float], variance: float
) -> tuple[float, Floats, Floats]:
    """The last level, each later period's error, and the variance that sampling gave that error."""
    step = variance / _ERROR_OVER_STEP
    level, doubt, sampled = shifts[0], step + noises[0], noises[0]
    errors, by_noise = [], []
    for shift, noise in zip(shifts[1:], noises[1:], strict=True):
        errors.append(shift - level)
        by_noise.append(sampled + noise)
        gain = (doubt + step) / (doubt + 2 * step + noise)
        level += gain * (shift - level)
        doubt = (1 - gain) * (doubt + step)
        sampled = (1 - gain) ** 2 * sampled + gain**2 * noise
    return level, np.array(errors), np.array(by_noise)
