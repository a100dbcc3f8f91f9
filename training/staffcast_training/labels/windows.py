"""Labels from dates: of those employed on a day, who left within the horizon."""

from dataclasses import replace

import numpy as np

from staffcast.errors import InputError
from staffcast.values.horizons import Days, add_months
from staffcast.values.wording import count_of
from staffcast_training.columns.calendar import DAY, NEVER, NO_DATE
from staffcast_training.columns.check import DataCheck, Step
from staffcast_training.examples import Rows
from staffcast_training.labels.missing_exits import exits_kept_since
from staffcast_training.labels.spells import DAYS_PER_MONTH, Spells
from staffcast_training.periods import FEWEST_EXITS, Windows, period_starts

# The prediction dates laid over a table without snapshots.
_MOST_HORIZONS = 10
_MONTHS_APART_WITH_HISTORY = 3  # a recent change of pay or manager is old news a year on
_MOST_CASES_WITH_HISTORY = 120_000

# The lengths of windows between rosters, in horizons.
_SHORTEST, _LONGEST, _LONGEST_USUAL = 0.5, 2.5, 1.5
_NEARLY_WHOLE = 0.95
_WORTH_ENDING_EARLY = 0.65

# The test takes the latest periods, until it has this many exits or this share of them.
_TEST_EXITS, _TEST_SHARE = 150, 0.2


def finished_windows(spells: Spells, months: int, check: DataCheck, *, often: bool) -> Windows:
    """`often` asks for several prediction dates to a horizon, where the table leaves a choice.

    A window that had not ended is dropped even if its person left, or leavers would be counted
    over a longer time than stayers.
    """
    days = _prediction_days(spells, months, often=often)
    windows = _windows(spells, days, _ends(spells, days, months), months)
    dates = count_of(len(days), "date")
    check.steps.append(Step(f"One row per person employed on each of {dates}", len(windows.rows)))
    windows = windows.take(windows.ends <= spells.known_until[windows.rows])
    check.removed(f"rows whose {months}-month window had not ended", len(windows.rows))
    if spells.snapshots is None and len(windows.rows):
        windows = windows.take(windows.days >= exits_kept_since(windows))
        check.removed("rows from early dates with too few exits on record", len(windows.rows))
    _require_history(windows, spells)
    _note_lengths(windows, check)
    days, first, place = np.unique(windows.days, return_index=True, return_inverse=True)
    return replace(windows, periods=period_starts(days, windows.ends[first], months)[place])


def split_by_date(windows: Windows, months: int) -> tuple[Rows, Rows, str]:
    """Training windows end by the day on which the first test window begins."""
    exit_periods = windows.periods[windows.left & ~np.isnat(windows.periods)]
    cuts = [period.start for period in windows.testable_periods()]
    cuts = [cut for cut in cuts if (exit_periods >= cut).sum() >= FEWEST_EXITS]
    if not cuts:
        raise InputError(
            f"Too few exits to test on later dates: {len(exit_periods):,} windows of "
            f"{count_of(months, 'month')} end in one, and both the earlier and the later dates "
            f"need {FEWEST_EXITS}. Export a longer history."
        )
    wanted = min(_TEST_EXITS, _TEST_SHARE * len(exit_periods))
    cut = max((cut for cut in cuts if (exit_periods >= cut).sum() >= wanted), default=cuts[0])
    train, test = np.flatnonzero(windows.ends <= cut), np.flatnonzero(windows.days >= cut)
    description = (
        f"Trained on {_span(windows.days[train])}, and tested on {_span(windows.days[test])}. "
        "Every training window had ended by the first test date."
    )
    return train, test, description


def _span(days: Days) -> str:
    first, last = days.min(), days.max()
    return f"those employed on {first}" if first == last else f"dates from {first} to {last}"


def _prediction_days(spells: Spells, months: int, *, often: bool) -> Days:
    """The snapshots, or else dates counted back from the last on which exits are known."""
    if spells.snapshots is not None:
        return spells.snapshots
    last = spells.known_until.max()
    reach = months * _MOST_HORIZONS * max(1, 6 // months)
    # Before the first exit on record, leavers may have been deleted.
    first = min(spells.exited.min() - 3 * months * DAY, last)
    closest = min(months, _MONTHS_APART_WITH_HISTORY) if often else months
    for apart in (step for step in range(closest, months + 1) if months % step == 0):
        days = add_months(last, -np.arange(reach, -1, -apart))
        days = days[days >= first]
        if _counts(spells, days[:-1]).sum() <= _MOST_CASES_WITH_HISTORY:
            break
    return days


def _counts(spells: Spells, days: Days) -> Rows:
    """(table rows,) on how many of the days each row describes its person."""
    # NaT sorts last.
    return (np.searchsorted(days, spells.end) - np.searchsorted(days, spells.start)).clip(0)


def _windows(spells: Spells, days: Days, ends: Days, months: int) -> Windows:
    counts, first = _counts(spells, days), np.searchsorted(days, spells.start)
    rows = np.repeat(np.arange(len(counts)), counts)
    place = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts - first, counts)
    left = (spells.exited[rows] <= ends[place]) & spells.counted[rows]
    return Windows(
        rows=rows,
        days=days[place],
        ends=ends[place],
        lengths=((ends - days) / (add_months(days, months) - days))[place],
        exits=np.where(left, spells.exited[rows], NO_DATE),
        periods=np.full(len(rows), NO_DATE),
        months=months,
    )


def _ends(spells: Spells, days: Days, months: int) -> Days:
    """Where each date's window ends: a horizon later, unless the rosters are in the way."""
    due = add_months(days, months)
    if spells.snapshots is None:
        return due
    if not spells.exits_are_dated:
        return _nearest_rosters(days, due, months)
    # A window that ran a little past the next roster could not be learnt from by then.
    following = np.append(days[1:], spells.known_until.max())
    length = (following - days) / (due - days)
    return np.where((length >= _WORTH_ENDING_EARLY) & (length < 1), following, due)


def _nearest_rosters(rosters: Days, due: Days, months: int) -> Days:
    """Without exit dates, who has left is known only on the day of a roster."""
    gap = float(np.median(np.diff(rosters) / DAY)) / DAYS_PER_MONTH
    if gap > _LONGEST_USUAL * months:
        raise InputError(
            f"The snapshots are about {count_of(round(gap), 'month')} apart, so without --exited "
            f"COL they cannot show who left within {months}. Use --horizon {round(gap)}m: that "
            "model also answers for shorter spans."
        )
    lengths = (rosters - rosters[:, np.newaxis]) / (due - rosters)[:, np.newaxis]  # (from, to)
    usable = (lengths >= _SHORTEST) & (lengths <= _LONGEST)
    # Where rosters are frequent, a window that the last one cuts short has simply not ended.
    usable[:-2] &= lengths[:-2, -1:] >= _NEARLY_WHOLE
    nearest = np.where(usable, np.abs(lengths - 1), np.inf).argmin(axis=1)
    return np.where(usable.any(axis=1), rosters[nearest], NEVER)


def _note_lengths(windows: Windows, check: DataCheck) -> None:
    shortest, longest = (round(windows.months * end(windows.lengths)) for end in (np.min, np.max))
    if (shortest, longest) != (windows.months, windows.months):
        check.notes.append(
            f"Windows end on the day of a roster, and last from {shortest} to {longest} months. "
            "Each is learnt from at its real length."
        )


def _require_history(windows: Windows, spells: Spells) -> None:
    if len(windows.days) and windows.ends.min() <= windows.days.max():
        return
    months, until = windows.months, spells.known_until.max()
    since = spells.exited.min() if spells.snapshots is None else spells.snapshots[0]
    covered = max(0, int((until - since) / DAY / DAYS_PER_MONTH))
    fix = "Export a longer history"
    if spells.exits_are_dated and covered >= 3 and months > 1:
        fix += f", or use --horizon {min(covered // 3, months - 1)}m"
    raise InputError(
        f"A {months}-month horizon needs about {2 * months} months of exits, or three rosters: "
        f"one window to learn from and a later one to test on. The table covers {covered}, up to "
        f"{until}. {fix}."
    )
