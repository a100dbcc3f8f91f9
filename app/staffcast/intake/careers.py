"""When each person in an export left, if they did, counted as training counts an exit."""

from collections import defaultdict
from collections.abc import Container, Sequence
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from staffcast.intake.employment import LEAVERS, Standing, read_days
from staffcast.intake.rules import Census
from staffcast.intake.snapshots import number_people, whole_roster_days
from staffcast.intake.source import Source
from staffcast.values.horizons import Days

_SAY_NOTHING = (Standing.NOT_A_PERSON, Standing.REPEATED)
_UNDATED_LEAVERS = (Standing.MARKED_AS_LEFT, Standing.OFF_THE_ROSTER)


class Exit(NamedTuple):
    day: date
    row: int  # the position of the row that tells of it
    presumed: bool = False  # they had left by this day, but the export does not say when


class Career(NamedTuple):
    since: date | None  # the export holds every exit of theirs from this hire date on
    exits: list[Exit]  # up to the day asked about, earliest first
    last_seen: date | None  # the last day on which it shows them employed


class _Row(NamedTuple):
    at: int
    standing: int
    hired: date | None  # the latest, where there are several such columns
    exited: date | None  # before `hired`, it ended an earlier job
    snapshot: date | None

    def is_employed_after(self, day: date) -> bool:
        """Whether this row's job carries on from another that ended on the day."""
        is_rehire = self.hired and self.exited and self.exited < self.hired
        ends = None if is_rehire else self.exited
        if ends is None and self.standing == Standing.OTHER_SNAPSHOT:
            return False
        has_begun = self.hired is None or self.hired <= day + timedelta(1)
        return has_begun and (ends is None or ends > day)


def read_careers(
    source: Source, census: Census, day: date, wanted: Container[str]
) -> dict[str, Career]:
    """By id, for the people who are wanted. Whoever has an unreadable row is left out."""
    columns, everyone = source.layout.employment, np.arange(len(census.standings))

    def dates(headers: Sequence[str]) -> list[Days]:
        found = [read_days(source.cells(h), census.orders.of(h))[0] for h in headers]
        return [np.full(len(everyone), "NaT", "datetime64[D]"), *found]

    hired = np.fmax.reduce(dates(columns.hires))
    exited = np.fmin.reduce(dates(columns.exits + columns.possible_exits))
    snapshots, rosters = dates([])[0], []
    if census.snapshots is not None and Standing.OTHER_SNAPSHOT in census.standings:
        snapshots = census.snapshots
        rosters = whole_roster_days(snapshots, number_people(census.ids.hashes())).tolist()

    facts = (each.tolist() for each in (everyone, census.standings, hired, exited, snapshots))
    unreadable = census.employment.problems.keys() | source.faults.keys()
    rows: dict[str, list[_Row]] = defaultdict(list)
    for who, row in zip(census.ids.at(everyone), map(_Row, *facts), strict=True):
        if who is not None and str(who) in wanted and row.standing not in _SAY_NOTHING:
            rows[str(who)].append(row)
    return {
        who: _career(theirs, day, rosters)
        for who, theirs in rows.items()
        if unreadable.isdisjoint(row.at for row in theirs)
    }


def _career(rows: list[_Row], day: date, rosters: Sequence[date]) -> Career:
    """A job that ends as the next begins, or while another goes on, is not an exit."""
    dated = {row.exited: row.at for row in rows if row.exited and row.exited <= day}
    exits = [
        Exit(ended, at)
        for ended, at in sorted(dated.items())
        if not any(row.is_employed_after(ended) for row in rows)
    ]
    since = min((row.hired for row in rows if row.hired), default=None)
    if employed := [row for row in rows if row.standing == Standing.EMPLOYED]:
        return Career(since, exits, employed[-1].snapshot or day)
    last = next((row for row in reversed(rows) if row.standing in LEAVERS), None)
    if last is None or last.standing not in _UNDATED_LEAVERS:
        return Career(since, exits, None)
    if last.standing == Standing.MARKED_AS_LEFT or last.snapshot is None:
        return Career(since, [*exits, Exit(last.snapshot or day, last.at, presumed=True)], None)
    missed = next(roster for roster in rosters if roster > last.snapshot)
    return Career(since, [*exits, Exit(missed, last.at, presumed=True)], last.snapshot)
