"""Nothing is answered until it is in the decision log."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from itertools import repeat

from orjson import dumps

from staffcast.decisions.rulings import Rulings
from staffcast.inference.model import LoadedModel, Prediction
from staffcast.ledger.decisions import Decision, DecisionLog, new_ids
from staffcast.schema.records import Record

# Told a task, a version, and how many of its decisions were just committed.
Committed = Callable[[str, int, int], None]


class Recorder:
    def __init__(self, log: DecisionLog, committed: Committed) -> None:
        self.rulings = Rulings(log.engine)
        self._log = log
        self._committed = committed

    def record(
        self,
        model: LoadedModel,
        records: Sequence[Record],
        answers: Sequence[Prediction],
        key: str,
        route: str,
        day: date,
    ) -> list[bytes]:
        """Log the answers, and return each as JSON with its `prediction_id`. Blocks."""
        decisions = as_decisions(model, records, answers, repeat(key), route, day, self.rulings)
        self.commit(decisions)
        return [decision.answer for decision in decisions]

    def commit(self, decisions: Sequence[Decision]) -> None:
        self._log.record(decisions)
        for model, count in Counter([(each.task, each.version) for each in decisions]).items():
            self._committed(*model, count)


def as_decisions(
    model: LoadedModel,
    records: Sequence[Record],
    answers: Sequence[Prediction],
    keys: Iterable[str],
    route: str,
    day: date,
    rulings: Rulings | None = None,
) -> list[Decision]:
    now = time.time_ns() // 1000
    task, version, digest = model.manifest.task, model.bundle.version, model.bundle.digest
    if rulings:
        rulings.mark(task, answers)
    return [
        Decision(
            prediction_id,
            now,
            key,
            route,
            task,
            version,
            digest,
            None if record.employee_id is None else str(record.employee_id),
            dumps(record.inputs),
            dumps({"prediction_id": prediction_id, **answer}),
            day,
        )
        for prediction_id, record, answer, key in zip(
            new_ids(len(records)), records, answers, keys, strict=False
        )
    ]
