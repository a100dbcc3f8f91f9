"""Labels from dates: of those employed on a day, who left within the horizon."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from staffcast.errors import InputError
from staffcast.values.horizons import Days, add_months
from staffcast_training.columns.calendar import DAY
from staffcast_training.columns.check import DataCheck, Step
from staffcast_training.columns.column import Mask
from staffcast_training.examples import Rows
from staffcast_training.labels.spells import History

_MOST_DAYS = 10  # prediction dates laid over a table without snapshots
_TEST_SHARE = 0.25
_FEWEST_EXITS = 5  # on each side of the cut


@dataclass(frozen=True)
class Windows:
    """One for each person and prediction date."""

    rows: Rows  # the table's row that describes the person on that date
    days: Days
    left: Mask

    def take(self, chosen: NDArray[Any]) -> Self:
        return replace(self, rows=self.rows[chosen], days=self.days[chosen], left=self.left[chosen])


def finished_windows(history: History, months: int, check: DataCheck) -> Windows:
    """A window that had not ended is dropped even if its person left, or leavers would be
    counted over a longer time than stayers."""
    days = _prediction_days(history, months)
    first = np.searchsorted(days, history.start)  # NaT sorts last
    counts = (np.searchsorted(days, history.end) - first).clip(0)
    rows = np.repeat(np.arange(len(counts)), counts)
    place = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts - first, counts)
    ends = add_months(days, months)[place]
    windows = Windows(rows, days[place], (history.exited[rows] <= ends) & history.counted[rows])
    check.steps.append(Step(f"One row per person employed on each of {len(days)} dates", len(rows)))
    windows = windows.take(ends <= history.known_until[rows])
    check.removed(f"rows whose {months}-month window had not ended", len(windows.rows))
    if history.snapshots is None and len(windows.rows):
        windows = windows.take(windows.days >= _exits_kept_since(windows))
        check.removed("rows from early dates with too few exits on record", len(windows.rows))
    _require_history(windows, history, months)
    return windows


def split_by_date(windows: Windows, months: int) -> tuple[Rows, Rows, str]:
    """Training windows end by the day on which the first test window begins."""
    days, rows, exits = _by_day(windows)
    before = np.searchsorted(add_months(days, months), days, side="right")  # for each cut
    (train_rows, test_rows), (train_exits, test_exits) = (
        (np.append(0, np.cumsum(counts))[before], np.cumsum(counts[::-1])[::-1])
        for counts in (rows, exits)
    )
    sound = np.minimum(train_exits, test_exits) >= _FEWEST_EXITS
    if not sound.any():
        raise InputError(
            f"Too few exits to test on later dates: {exits.sum():,} windows end in one, and both "
            f"the earlier and the later dates need {_FEWEST_EXITS}. Export a longer history."
        )
    miss = abs(test_rows / (train_rows + test_rows) - _TEST_SHARE)
    cut = int(np.where(sound, miss, np.inf).argmin())
    last = days[before[cut] - 1]
    description = (
        f"Trained on dates from {days[0]} to {last}, and tested on dates from {days[cut]} to "
        f"{days[-1]}. Every training window had ended by the first test date."
    )
    return (
        np.flatnonzero(windows.days <= last),
        np.flatnonzero(windows.days >= days[cut]),
        description,
    )


def _prediction_days(history: History, months: int) -> Days:
    """The snapshots, or else a date every horizon, so that each exit is counted once."""
    if history.snapshots is not None:
        return history.snapshots
    days = add_months(history.as_of, -months * np.arange(_MOST_DAYS * max(1, 6 // months), -1, -1))
    # Before the first exit on record, leavers may have been deleted.
    return days[days >= min(history.exited.min() - 3 * months * DAY, history.as_of)]


def _by_day(windows: Windows) -> tuple[Days, NDArray[np.int64], NDArray[np.int64]]:
    """The prediction dates, with the windows and the exits of each."""
    offsets = (windows.days - windows.days.min()).astype(np.int64)
    rows, exits = np.bincount(offsets), np.bincount(offsets, windows.left).astype(np.int64)
    used = np.flatnonzero(rows)
    return windows.days.min() + used * DAY, rows[used], exits[used]


def _exits_kept_since(windows: Windows) -> np.datetime64:
    """Systems delete old leavers, which makes the early dates look calmer than they were."""
    days, rows, exits = _by_day(windows)
    recent = slice(-max(1, len(days) // 3), None)
    due = rows * exits[recent].sum() / rows[recent].sum()
    thin = (exits < due / 2) & (due - exits > 2 * np.sqrt(due))
    thin[-2:] = False
    since: np.datetime64 = days[thin.argmin()]
    return since


def _require_history(windows: Windows, history: History, months: int) -> None:
    if len(windows.days) and add_months(windows.days.min(), months) <= windows.days.max():
        return
    since = history.exited.min() if history.snapshots is None else history.snapshots[0]
    covered = max(0, int((history.as_of - since) / DAY / 30.4))
    shorter = f", or use --horizon {min(covered // 3, months - 1)}m" * (covered >= 3 and months > 1)
    raise InputError(
        f"A {months}-month horizon needs {2 * months} months of exits: one window to learn from "
        f"and a later one to test on. The table covers {covered}, up to {history.as_of}. "
        f"Export a longer history{shorter}."
    )
