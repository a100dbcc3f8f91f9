"""Which periods a table's dates cover, and who left in one."""

from dataclasses import replace
from datetime import date

import numpy as np
from numpy.typing import NDArray

from staffcast.bundle.manifest import Manifest
from staffcast.intake.careers import read_careers
from staffcast.intake.options import IntakeOptions
from staffcast.intake.outcomes import resignations
from staffcast.intake.rules import take_census
from staffcast.intake.snapshots import number_people, snapshot_days, whole_roster_days
from staffcast.intake.source import Source
from staffcast.schema.headers import named_header
from staffcast.values.horizons import add_months
from staffcast.values.odds import Floats

# A table's last hire or exit comes a little before the day of its export.
_QUIET_DAYS = 31
_UNEVENNESS = 0.3  # of the horizon: real yearly rosters are 9 to 14 months apart


class Exits:
    """By exit dates or, in snapshots that have none, by who drops off a roster."""

    def __init__(self, manifest: Manifest, source: Source, options: IntakeOptions) -> None:
        self._manifest, self._source, self._options = manifest, source, options
        census = take_census(manifest, source, options.for_everyone())
        hired, exited = census.employment.hired, census.employment.exited
        self._last_event: date | None = None
        if (exited <= np.datetime64(date.today())).any():
            events = np.concatenate([hired, exited])
            self._last_event = events[events <= np.datetime64(date.today())].max().item()
        people = number_people(census.ids.hashes())
        days = snapshot_days(source, people, manifest.reading.snapshot_date, census.orders.of)
        self._rosters: list[date] = [] if days is None else whole_roster_days(days, people).tolist()

    def window_end(self, day: date, months: int) -> date | None:
        """The last of the months after the day, or None if the table does not run so far."""
        if self._last_event:
            end = add_months(day, months)
            return end if (end - self._last_event).days <= _QUIET_DAYS else None
        start = max((roster for roster in self._rosters if roster <= day), default=None)
        if start is None:
            return None
        due = add_months(start, months)
        nearest = min(self._rosters, key=lambda roster: abs(roster - due))
        return nearest if abs(nearest - due) <= (due - start) * _UNEVENNESS else None

    def latest_covered_day(self, exported: date, months: int) -> date | None:
        """The last day whose months had passed by the export, or None if there is none."""
        if self._last_event:
            return add_months(min(exported, self._last_event), -months)
        ends = {roster: self.window_end(roster, months) for roster in self._rosters}
        return max((day for day, end in ends.items() if end and end <= exported), default=None)

    def outcomes(self, day: date, end: date) -> Floats:
        """(rows,) 1 if the row's person left after the day and by the end, and otherwise 0."""
        source, counts = self._source, self._counts_as_leaving()
        census = take_census(self._manifest, source, replace(self._options, day=end))
        # A row with no id has no career, and its own exit date is all that is known.
        exited = census.employment.exited
        left = counts & (exited > np.datetime64(day)) & (exited <= np.datetime64(end))
        ids = census.ids.at(np.arange(len(left)))
        everyone = {str(each) for each in ids if each is not None}
        careers = read_careers(source, census, end, everyone)
        for row, who in enumerate(ids):
            if who is not None and (career := careers.get(str(who))):
                first = next((each for each in career.exits if each.day > day), None)
                left[row] = first is not None and counts[first.row]
        return left.astype(np.float64)

    def _counts_as_leaving(self) -> NDArray[np.bool_]:
        """(rows,) whether an exit that the row tells of is one that the model predicts."""
        reading = self._manifest.reading
        if not reading.exit_reason:
            return np.ones(len(self._source.row_numbers), np.bool_)
        header = named_header(self._source.headers, "--exit-reason", reading.exit_reason)
        cells = self._source.cells(header)
        reasons = [str(value) for value in cells.values if value is not None]
        return cells.map(set(resignations(reasons, reading.resignation)).__contains__, np.bool_)
