"""What the log knows of people so far, against which new outcomes are checked."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date

from sqlalchemy import Engine

from staffcast.intake.logged_ids import current_id
from staffcast.ledger.outcomes import Outcome, OutcomeChanges, held_outcomes
from staffcast.ledger.scored import days_last_scored
from staffcast.tasks import Task


class Known:
    """People go by their ids as spelled today."""

    def __init__(self, engine: Engine, task: Task, until: date = date.max) -> None:
        self.last_scored: dict[str, date] = {}
        for logged_id, day in days_last_scored(engine, task, until).items():
            if who := current_id(logged_id):
                self.last_scored[who] = max(day, self.last_scored.get(who, day))
        self.held = {
            row: outcome._replace(employee_id=current_id(outcome.employee_id) or "")
            for row, outcome in held_outcomes(engine, task).items()
        }
        self.exits: dict[str, dict[int, Outcome]] = defaultdict(dict)  # by id, then by row
        for row, outcome in self.held.items():
            if outcome.happened:
                self.exits[outcome.employee_id][row] = outcome

    def has_left(self, who: str, by: date) -> bool:
        """Whether an exit is on record since they were last scored."""
        since = self.last_scored[who]
        return any(since <= each.day <= by for each in self.exits.get(who, {}).values())

    def changes(self, found: Iterable[Outcome], withdrawn: Iterable[int] = ()) -> OutcomeChanges:
        """An outcome replaces another of the same person and day.

        None is kept about someone who has no decision in the log: they were never scored, or have
        been erased.
        """
        rows = {(each.employee_id, each.day): row for row, each in self.held.items()}
        added, removed = [], set(withdrawn)
        for outcome in dict.fromkeys(found):
            row = rows.get((outcome.employee_id, outcome.day), -1)
            if outcome.employee_id in self.last_scored and self.held.get(row) != outcome:
                added.append(outcome)
                removed.add(row)
        return OutcomeChanges(added, sorted(removed - {-1}))
