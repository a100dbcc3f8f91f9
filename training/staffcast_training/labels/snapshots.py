"""Who was employed when, from a table with a row for each person and date."""

from collections.abc import Mapping
from datetime import date

import numpy as np
import polars as pl

from staffcast.errors import InputError
from staffcast.intake.snapshots import whole_roster_days
from staffcast.values.dates import DateOrder
from staffcast.values.horizons import Days, end_of_month
from staffcast_training.columns.calendar import DAY, NEVER, NO_DATE, read_days
from staffcast_training.columns.check import DataCheck
from staffcast_training.columns.column import Codes, Column, Mask
from staffcast_training.columns.options import DataOptions
from staffcast_training.labels.missing_exits import marked_as_left
from staffcast_training.labels.spells import Spells, complete_until, counted_exits, require_dates

_MONTH = 31 * DAY


def from_snapshots(
    columns: Mapping[str, Column], people: Codes, options: DataOptions, check: DataCheck
) -> Spells:
    assert options.snapshot_date
    if pl.Series(people).n_unique() == len(people):
        raise InputError(
            "Snapshots need the same person on several rows. Name the column of employee ids "
            "with --id COL, or leave out --snapshot-date."
        )
    orders: dict[str, DateOrder | None] = {}
    day, orders[options.snapshot_date] = read_days(columns[options.snapshot_date], options)
    require_dates(options.snapshot_date, day)
    check.removed("rows without a snapshot date", int((~np.isnat(day)).sum()))
    last = _greatest(day, people)
    hired = np.full_like(day, "NaT")
    if options.hired:
        hired, orders[options.hired] = read_days(
            columns[options.hired], options, lambda d: d > day + _MONTH
        )
        require_dates(options.hired, hired)
    written = np.full_like(day, "NaT")
    if options.exited:
        written, orders[options.exited] = read_days(
            columns[options.exited], options, lambda d: abs(d - last) > 2 * _MONTH
        )
        require_dates(options.exited, written)
    if _stands_for_months(day, written):
        check.notes.append("Each row covers a month, so it is taken as of that month's last day.")
        day = end_of_month(day)

    if not options.exited:
        day = np.where(_listed_after_leaving(columns, people), NO_DATE, day)
        check.removed("rows of people whose status says they had left", int((~np.isnat(day)).sum()))
    written = np.where(written < hired, NO_DATE, written)  # the exit from an earlier job

    snapshots = _whole_rosters(day, people)
    following = _next_row(day, people)
    spell = _spells(day, written, people, snapshots)
    last = _greatest(day, spell)
    missed = np.append(snapshots, NEVER)[np.searchsorted(snapshots, last, side="right")]
    exited = _greatest(np.where(written >= _least(day, spell) - _MONTH, written, NO_DATE), spell)
    vanished = np.isnat(exited) & (missed < NEVER)
    counted = np.bincount(spell, counted_exits(columns, options, len(day), check))[spell] > 0
    as_of = _export_day(day, written, options)
    known_until = np.full_like(day, as_of)
    if options.exited:
        each_spell = np.unique(spell, return_index=True)[1]
        exits = exited[each_spell][counted[each_spell]]
        known_until[:] = complete_until(exits, as_of, options, check)
        known_until = np.where(vanished, np.minimum(last, known_until), known_until)
        _check_vanishing(spell[vanished], spell[~np.isnat(exited)], options.exited, check)
    else:
        exited = np.where(vanished, _some_day_between(last, missed, spell), exited)
    exited = np.where(np.isnat(exited), NEVER, exited)
    return Spells(
        start=np.where(hired > day, NO_DATE, day),
        end=np.minimum(np.minimum(following, exited), missed),
        hired=hired,
        exited=exited,
        counted=counted,
        known_until=known_until,
        as_of=as_of,
        snapshots=snapshots[: max(2, np.count_nonzero(snapshots <= as_of))],
        exits_are_dated=bool(options.exited),
        date_orders=orders,
    )


def _export_day(day: Days, exited: Days, options: DataOptions) -> np.datetime64:
    """The last snapshot. --as-of reaches past it only as far as exits are on record."""
    if options.as_of is None:
        return np.datetime64(np.nanmax(day))
    recorded = np.nanmax(np.append(day, exited + _MONTH))
    return np.datetime64(min(recorded, np.datetime64(min(options.as_of, date.today()))))


def _stands_for_months(day: Days, exited: Days) -> bool:
    """Rows dated the 1st that know of exits later in their month were written at its end."""
    knows = exited > day
    firsts = (day == day.astype("datetime64[M]")) | np.isnat(day)
    return bool(firsts.all() and (knows & (exited <= end_of_month(day))).sum() > knows.sum() / 2)


def _whole_rosters(day: Days, people: Codes) -> Days:
    whole = whole_roster_days(day, people)
    if len(whole) < 2:
        dates = len(np.unique(day[~np.isnat(day)]))
        raise InputError(
            "The snapshots must list the whole workforce on each of several dates, such as each "
            f"month's end, and {len(whole)} of these {dates:,} dates do. Check --snapshot-date."
        )
    return whole


def _next_row(day: Days, people: Codes) -> Days:
    """The date of each person's next row."""
    order = np.lexsort((day, people))
    following = np.full_like(day, NEVER)
    same = (np.diff(people[order]) == 0) & ~np.isnat(day[order[1:]])
    following[order[:-1][same]] = day[order[1:][same]]
    return following


def _spells(day: Days, exited: Days, people: Codes, snapshots: Days) -> Codes:
    """A code for each stretch of employment.

    Someone was hired again if they were away for over a year, or if an exit date that had come
    is gone from their next row.
    """
    order = np.lexsort((day, people))
    skipped = np.diff(np.searchsorted(snapshots, day[order])) > 1
    was_away = skipped & (np.diff(day[order]) > 366 * DAY)
    row, following = order[:-1], order[1:]
    exit_came = (day[row] <= exited[row] + _MONTH) & (exited[row] < day[following])
    came_back = (
        exit_came & (exited[following] != exited[row]) & ~(exited[following] < day[following])
    )
    begins = (np.diff(people[order]) != 0) | was_away | came_back
    spell = np.zeros_like(people)
    spell[order[1:]] = np.cumsum(begins)
    return spell


def _least(days: Days, groups: Codes) -> Days:
    return _per_group(pl.col("day").min(), days, groups)


def _greatest(days: Days, groups: Codes) -> Days:
    return _per_group(pl.col("day").max(), days, groups)


def _per_group(summary: pl.Expr, days: Days, groups: Codes) -> Days:
    rows = pl.DataFrame({"day": days, "group": groups})
    return rows.select(summary.over("group")).to_series().to_numpy()


def _check_vanishing(vanished: Codes, exited: Codes, header: str, check: DataCheck) -> None:
    """Both hold the spell of each row."""
    count, exits = len(np.unique(vanished)), len(np.unique(exited))
    finding = f"{count:,} people drop out of the snapshots with no date in {header}"
    if count > exits / 4:
        raise InputError(
            f"{finding}, against {exits:,} with one. Fill in their exit dates, or leave out "
            "--exited to count everyone who drops out as leaving."
        )
    if count:
        check.warnings.append(f"{finding}. Their unfinished windows are not counted either way.")


def _listed_after_leaving(columns: Mapping[str, Column], people: Codes) -> Mask:
    """Some rosters keep their leavers. A status that marks all of a person's rows is today's."""
    marked = marked_as_left(columns, len(people))
    ever, always = np.bincount(people, marked) > 0, np.bincount(people, ~marked) == 0
    changes = (ever & ~always).sum() > ever.sum() / 10
    return marked if changes else np.zeros_like(marked)


def _some_day_between(last: Days, missed: Days, spell: Codes) -> Days:
    """Any day of the gap is as likely as another, so none is favoured."""
    shares = np.random.default_rng(0).random(spell.max() + 1)[spell]
    days: Days = last + DAY + (missed - last) * shares
    return days
