"""A reviewer's override follows its person, so that a contested score never comes back unmarked."""

import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Engine

from staffcast.inference.model import Prediction
from staffcast.intake.logged_ids import current_id
from staffcast.ledger.overrides import overrides_by_person, overrides_stamp

Ruling = dict[str, Any]

# Not the reason or the reviewer: reading those takes the audit scope.
_SHOWN_WITH_A_SCORE = ("prediction_id", "time", "prediction", "band")


class Rulings:
    """The latest override about each person, held in memory so that scoring need not ask."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._refreshing = threading.Lock()
        self._stamp: object = None
        self._by_task: dict[str, dict[str, Ruling]] = {}
        self.refresh()

    def for_task(self, task: str) -> Mapping[str, Ruling]:
        """By employee id."""
        return self._by_task.get(task, {})

    def mark(self, task: str, answers: Sequence[Prediction]) -> None:
        """Add `override` to the answer about anyone who has one."""
        if not (rulings := self.for_task(task)):
            return
        for answer in answers:
            who = answer["employee_id"]
            if who is not None and (ruling := rulings.get(str(who))):
                answer["override"] = {name: ruling[name] for name in _SHOWN_WITH_A_SCORE}

    def refresh(self) -> None:
        with self._refreshing:
            stamp = overrides_stamp(self._engine)
            if stamp == self._stamp:
                return
            by_task: dict[str, dict[str, Ruling]] = defaultdict(dict)
            for task, logged_id, ruling in overrides_by_person(self._engine):
                if who := current_id(logged_id):
                    by_task[task][who] = ruling
            self._by_task, self._stamp = by_task, stamp
