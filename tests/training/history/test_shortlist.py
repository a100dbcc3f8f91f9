import numpy as np
import pytest

from staffcast.schema.fields import Number
from staffcast_training.history.shortlist import shortlist
from staffcast_training.periods import Windows

FIELD = Number(name="x", header="x", low=-9, high=9)
PEOPLE, QUARTERS, QUARTER = 1500, 16, np.timedelta64(91, "D")


def overlapping_windows(rng, cause):
    """Year-long windows from each quarter. Later years are worse for everyone."""
    hazard = 0.02 * np.exp(0.6 * cause[:, None] + 0.04 * np.arange(QUARTERS + 4))
    gone = rng.random(hazard.shape) < hazard
    exits = np.where(gone.any(axis=1), gone.argmax(axis=1), 99)
    rows, step = np.nonzero(np.arange(QUARTERS) <= exits[:, None])
    start = np.datetime64("2019-01-01")
    days, exit_days = start + step * QUARTER, start + exits[rows] * QUARTER + 45
    left = exits[rows] < step + 4
    none = np.full_like(days, "NaT")
    return Windows(
        rows=rows,
        days=days,
        ends=days + 4 * QUARTER,
        lengths=np.ones(len(rows)),
        exits=np.where(left, exit_days, none),
        periods=none,
        months=12,
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_cause_comes_first_and_neither_noise_nor_a_clock_starts_a_list(seed):
    rng = np.random.default_rng(seed)
    cause, *noise = rng.normal(size=(21, PEOPLE)).astype(np.float32)
    past = overlapping_windows(rng, cause)
    idle = [(FIELD, values[past.rows]) for values in noise]
    idle.append((FIELD, (past.days - past.days.min()).astype(np.float32)))
    assert shortlist(idle, [], past, first_gain=5) == []
    assert shortlist([*idle, (FIELD, cause[past.rows])], [], past, first_gain=5)[0] == len(idle)
