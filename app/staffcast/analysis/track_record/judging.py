"""What became of the people in some predictions, labelled as training labels them."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffcast.analysis.track_record.predictions import (
    PEOPLE_APART,
    Numbering,
    PersonNumbers,
    Predictions,
)
from staffcast.bundle.manifest import Manifest
from staffcast.intake.definitions import by_definition
from staffcast.ledger.outcomes import Outcome
from staffcast.ledger.tables import day_number
from staffcast.values.horizons import Days, add_months
from staffcast.values.odds import Floats

_NEVER = np.datetime64(date.max)
_BEFORE_ALL = np.datetime64(date.min)


class Verdicts(NamedTuple):
    results: Floats  # 1, 0, or NaN where it is not known
    unclear: NDArray[np.bool_]  # they left, but it cannot be told whether that counts


class Timeline:
    """Outcomes in the order of person and day, with one more at the end that stands for none."""

    def __init__(self, outcomes: Sequence[Outcome], number: Numbering) -> None:
        people = number(each.employee_id for each in outcomes)
        days = np.array([each.day for each in outcomes], "datetime64[D]")
        order = np.lexsort((days, people))
        self._outcomes = [outcomes[at] for at in order.tolist()]
        self._keys = _keys(people, days)[order]
        self._people = np.append(people[order], -1)
        self._results: dict[int, Floats] = {}
        self.days = np.append(days[order], _NEVER)
        self.presumed = np.array([*(each.presumed for each in self._outcomes), False])

    def place(self, person: int, day: date) -> int:
        return int(self._keys.searchsorted(person * PEOPLE_APART + day_number(day)))

    def next_after(self, people: PersonNumbers, days: Days) -> NDArray[np.intp]:
        """The place of each person's first outcome on or after their day."""
        places = self._keys.searchsorted(_keys(people, days))
        return np.where(self._people[places] == people, places, len(self._keys))

    def results(self, manifest: Manifest | None) -> Floats:
        """By place, as this model defines a yes. With no model, as they were loaded."""
        if id(manifest) not in self._results:
            loaded = [each.happened for each in self._outcomes]
            found = by_definition(manifest, self._outcomes) if manifest else loaded
            self._results[id(manifest)] = np.array([*found, None], np.float64)
        return self._results[id(manifest)]


class ReviewJudge:
    """Performance: a prediction is judged by the person's next outcome."""

    def __init__(self, outcomes: Sequence[Outcome], number: Numbering) -> None:
        self._timeline = Timeline(outcomes, number)

    def occasion(self, person: int, day: date) -> int:
        """Equal for those of a person's predictions of which only the first is judged."""
        return self._timeline.place(person, day)

    def occasions(self, people: PersonNumbers, days: Days) -> NDArray[np.intp]:
        return self._timeline.next_after(people, days)

    def followed(self, made: Predictions) -> NDArray[np.bool_]:
        found: NDArray[np.bool_] = self._timeline.days[self.occasions(*made[:2])] < _NEVER
        return found

    def judge(self, made: Predictions, manifest: Manifest | None) -> Verdicts:
        results = self._timeline.results(manifest)[self.occasions(made.people, made.days)]
        return Verdicts(results, np.zeros(len(results), np.bool_))


class ExitJudge:
    """Attrition: a prediction is judged by whether the person's next exit fell in its horizon."""

    def __init__(
        self, outcomes: Sequence[Outcome], number: Numbering, runs: Iterable[Predictions]
    ) -> None:
        self._exits = Timeline([each for each in outcomes if each.happened], number)
        stayed = [each for each in outcomes if not each.happened]
        people = number(each.employee_id for each in stayed)
        self._last_seen = np.full(len(number.numbers), _BEFORE_ALL)
        np.maximum.at(self._last_seen, people, np.array([e.day for e in stayed], "datetime64[D]"))
        self._last_loaded = self._last_seen.copy()
        for run in runs:
            self._last_seen[run.people] = np.maximum(self._last_seen[run.people], run.days)
        days = np.concatenate([self._last_seen, self._exits.days[:-1], [_BEFORE_ALL]])
        self.known_until: np.datetime64 = days.max()

    def occasion(self, person: int, day: date) -> int:
        """Each person's first prediction is judged. Their last is chosen by when they left."""
        return 0

    def occasions(self, people: PersonNumbers, days: Days) -> NDArray[np.intp]:
        return np.zeros(len(people), np.intp)

    def followed(self, made: Predictions) -> NDArray[np.bool_]:
        """Whether anything has been heard of the person since."""
        left = self._exits.days[self._exits.next_after(made.people, made.days)] < _NEVER
        in_later_run = self._last_seen[made.people] > made.days
        heard: NDArray[np.bool_] = (
            left | in_later_run | (self._last_loaded[made.people] >= made.days)
        )
        return heard

    def judge(self, made: Predictions, manifest: Manifest | None) -> Verdicts:
        places = self._exits.next_after(made.people, made.days)
        left_on = self._exits.days[places]
        has_left = left_on < _NEVER
        # Without the model, nobody can say which exits it meant.
        counts = self._exits.results(manifest)[places] if manifest else np.full(len(places), np.nan)
        dated = made.months > 0
        ends = add_months(made.days, made.months)
        in_time = has_left & (~dated | (left_on <= ends))
        seen_at_end = np.where(dated, self._last_seen[made.people] >= ends, self.followed(made))
        left_later = has_left & ~self._exits.presumed[places]
        results = np.select([in_time, seen_at_end | left_later], [counts, 0], np.nan)
        # Leavers wait too: counting them before those who stay would inflate the actual rate.
        matured = ends <= self.known_until
        return Verdicts(np.where(matured, results, np.nan), matured & has_left & np.isnan(results))


def _keys(people: PersonNumbers, days: Days) -> NDArray[np.int64]:
    keys: NDArray[np.int64] = people * PEOPLE_APART + days.astype(np.int64)
    return keys
