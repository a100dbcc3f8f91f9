"""Exits that a table has lost: deleted, not yet entered, or entered without a date."""

from collections.abc import Mapping

import numpy as np

from staffcast.errors import InputError
from staffcast.intake.statuses import usual_mark
from staffcast.values.horizons import Days
from staffcast.values.wording import count_of
from staffcast_training.columns.calendar import DAY
from staffcast_training.columns.check import DataCheck
from staffcast_training.columns.column import Column, Mask
from staffcast_training.periods import Windows

_MOST_UNDATED_SHARE = 0.75
_SIMILAR_HIRES = 10  # on either side, by hire date

_COLLAPSED = 1 / 3  # of the exits that were due. A very calm year halves them
_PLAIN_EVIDENCE = 12  # a log likelihood ratio
_YEARS_COMPARED = 3


def marked_as_left(columns: Mapping[str, Column], rows: int) -> Mask:
    """The rows whose status, or a flag such as `active`, says that their person has left."""
    marked = np.zeros(rows, np.bool_)
    for header, column in columns.items():
        if says_left := usual_mark(header):
            marked |= np.array(says_left(column.texts.to_list()), np.bool_)[column.codes]
    return marked


def with_likely_exits(
    hired: Days, exited: Days, marked: Mask, as_of: np.datetime64, check: DataCheck
) -> Days:
    """The exit dates, with one for each leaver who has none, from a leaver hired at about the time.

    Counting those people as staying, or leaving them out, would both understate every risk.
    """
    undated = np.flatnonzero(marked & np.isnat(exited) & (hired <= as_of))
    dated = np.flatnonzero((exited <= as_of) & (hired <= exited))
    if not len(undated):
        return exited
    finding = f"{count_of(len(undated), 'person', 'people')} marked as terminated or left"
    if len(undated) > _MOST_UNDATED_SHARE * (len(undated) + len(dated)):
        raise InputError(
            f"The table has {finding} with no exit date, against {len(dated):,} with one. Fill in "
            "their exit dates, or learn from the status with --target COL."
        )
    check.warnings.append(
        f"The table has {finding} with no exit date. Each is taken to have stayed as long as a "
        "leaver who was hired at about the same time. Their real dates would give a better model."
    )
    dated = dated[np.argsort(hired[dated], kind="stable")]
    steps = np.random.default_rng(0).integers(-_SIMILAR_HIRES, _SIMILAR_HIRES, len(undated))
    alike = dated[(np.searchsorted(hired[dated], hired[undated]) + steps).clip(0, len(dated) - 1)]
    # As a share of the time up to the export, so that no exit falls after it.
    stayed = (exited[alike] - hired[alike]) / (as_of + DAY - hired[alike])
    filled = exited.copy()
    filled[undated] = hired[undated] + (as_of - hired[undated]) * stayed
    return filled


def exits_kept_since(windows: Windows) -> np.datetime64:
    """Systems delete old leavers, which makes the early dates look calmer than they were."""
    days, day, rows = np.unique(windows.days, return_inverse=True, return_counts=True)
    exits = np.bincount(day, windows.left)
    recent = slice(-max(1, len(days) // 3), None)
    due = rows * exits[recent].sum() / rows[recent].sum()
    thin = (exits < due / 2) & (due - exits > 2 * np.sqrt(due))
    latest_to_learn_from = windows.days[windows.ends <= days[-1]].max(initial=days[0])
    thin[days >= latest_to_learn_from] = False
    since: np.datetime64 = days[thin.argmin()]
    return since


def recent_collapse(exits: Days, as_of: np.datetime64) -> tuple[np.datetime64, str] | None:
    """The day after which exits all but stop, if they do, and the finding in words.

    Each month is compared with the same month of the years before, since many leave in one season.
    """
    whole_months = (as_of + DAY).astype("datetime64[M]")
    ages = (whole_months - exits[exits < whole_months].astype("datetime64[M]")).astype(np.int64)
    counts = np.bincount(ages)[:0:-1]  # by month, the earliest first
    best, most_evidence = None, float(_PLAIN_EVIDENCE)
    for cut in range(max(12, len(counts) - 60), len(counts) - 1):
        years = min(_YEARS_COMPARED, cut // 12)
        usual = counts[cut - 12 * years : cut].reshape(years, 12).mean(axis=0)
        usual = np.minimum(usual, 2 * np.median(usual))  # a round of layoffs is not due again
        due, seen = np.resize(usual, len(counts) - cut).sum(), counts[cut:].sum()
        if seen >= _COLLAPSED * due:
            continue
        evidence = due - seen + seen * np.log(max(seen, 1) / due)
        if evidence > most_evidence:
            best, most_evidence = (cut, seen, due), evidence
    if best is None:
        return None
    cut, seen, due = best
    day = (whole_months - np.timedelta64(len(counts) - cut, "M")).astype("datetime64[D]") - DAY
    finding = (
        f"Recent exits collapse: {seen:,} are on record after {day}, where earlier years suggest "
        f"about {due:,.0f}. Recent leavers may be missing from the export."
    )
    return day, finding
