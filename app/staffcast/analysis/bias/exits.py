"""Outcomes for an audit from a table's dates: who left within the horizon, as in training."""

from datetime import date

import numpy as np
from numpy.typing import NDArray

from staffcast.bundle.manifest import Manifest
from staffcast.intake.employment import LEAVERS
from staffcast.intake.options import IntakeOptions
from staffcast.intake.outcomes import resignations
from staffcast.intake.rules import take_census
from staffcast.intake.snapshots import number_people, snapshot_days, whole_roster_days
from staffcast.intake.source import Source
from staffcast.schema.headers import named_header
from staffcast.values.horizons import add_months
from staffcast.values.odds import Floats

# A table's last hire or exit comes a little before the day of its export.
_QUIET_SPELL = np.timedelta64(31, "D")
_UNEVENNESS = 0.3  # of the horizon: real yearly rosters are 9 to 14 months apart
_NAT = np.datetime64("NaT", "D")


class Exits:
    """What a table says of who left and when: by exit dates, or else by who drops off a roster."""

    def __init__(self, manifest: Manifest, source: Source, options: IntakeOptions) -> None:
        self._reading, self._source = manifest.reading, source
        census = take_census(manifest, source, options.for_everyone())
        self._exited = census.employment.exited
        events = np.concatenate([census.employment.hired, self._exited])
        past_events = events[events <= np.datetime64(date.today())]
        self._last_event = np.fmax.reduce(past_events, initial=_NAT)
        self._people = number_people(census.ids.hashes())
        days = snapshot_days(source, self._people, self._reading.snapshot_date, census.orders.of)
        self._days = np.full(len(self._people), _NAT) if days is None else days
        self._rosters = self._days[:0] if days is None else whole_roster_days(days, self._people)
        self._has_exit_dates = not np.isnat(self._exited).all()
        self._has_left = np.isin(census.standings, LEAVERS)

    def cover(self, day: date, months: int) -> bool:
        """Whether the table runs on for the months after the day."""
        if self._has_exit_dates:
            return bool(add_months(np.datetime64(day), months) <= self._last_event + _QUIET_SPELL)
        return self._closing_roster(np.datetime64(day), months) is not None

    def latest_covered_day(self, exported: date, months: int) -> date | None:
        """The last day whose months had passed by the export, or None if there is none."""
        known_through = np.datetime64(exported)
        if self._has_exit_dates:
            last: date | None = np.minimum(known_through, self._last_event).item()
            return last and add_months(last, -months)
        covered = [
            roster.item()
            for roster in self._rosters
            if (end := self._closing_roster(roster, months)) is not None and end <= known_through
        ]
        return max(covered, default=None)

    def outcomes(self, day: date, months: int) -> Floats:
        """(rows,) 1 if the row's person left in the months after the day, and otherwise 0."""
        if self._has_exit_dates:
            end = np.datetime64(add_months(day, months))
            last_rows = (self._exited > np.datetime64(day)) & (self._exited <= end)
        else:
            last_rows = self._rows_before_dropping_off(day, months)
        leavers = self._people[last_rows & self._counts_as_leaving()]
        return np.isin(self._people, leavers).astype(np.float64)

    def _rows_before_dropping_off(self, day: date, months: int) -> NDArray[np.bool_]:
        start = self._rosters[self._rosters <= np.datetime64(day)][-1]
        end = self._closing_roster(start, months)
        assert end is not None, "outcomes are asked only for a day that the table covers"
        stayers = self._people[(self._days == end) & ~self._has_left]
        in_window = (self._days >= start) & (self._days <= end)
        return np.asarray(in_window & ~np.isin(self._people, stayers))

    def _closing_roster(self, day: np.datetime64, months: int) -> np.datetime64 | None:
        """The roster that is nearest the months after the day's own, if one is near enough."""
        earlier = self._rosters[self._rosters <= day]
        if not len(earlier):
            return None
        start, due = earlier[-1], add_months(earlier[-1], months)
        end: np.datetime64 = self._rosters[np.abs(self._rosters - due).argmin()]
        return end if abs(end - due) <= (due - start) * _UNEVENNESS else None

    def _counts_as_leaving(self) -> NDArray[np.bool_]:
        reading = self._reading
        if not reading.exit_reason:
            return np.ones(len(self._people), np.bool_)
        header = named_header(self._source.headers, "--exit-reason", reading.exit_reason)
        cells = self._source.cells(header)
        reasons = [str(value) for value in cells.values if value is not None]
        return cells.map(set(resignations(reasons, reading.resignation)).__contains__, np.bool_)
