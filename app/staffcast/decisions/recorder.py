"""Nothing is answered until it is in the decision log."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from itertools import compress

from orjson import dumps

from staffcast.decisions.rulings import Rulings
from staffcast.errors import NotFoundError
from staffcast.inference.model import LoadedModel, Prediction
from staffcast.ledger.decisions import Decision, DecisionLog, new_ids
from staffcast.ledger.replies import (
    Instalment,
    KeyedRequest,
    Part,
    Reply,
    earlier_reply,
    record_once,
)
from staffcast.schema.records import Record
from staffcast.values.words import Value

# Told a task, a version, and how many of its decisions were just committed.
Committed = Callable[[str, int, int], None]


class ErasedError(NotFoundError):
    def __init__(self) -> None:
        super().__init__("This request was answered before, about someone who is now erased.")


class Recorder:
    def __init__(self, log: DecisionLog, committed: Committed) -> None:
        self.rulings = Rulings(log.engine)
        self._log = log
        self._committed = committed

    def commit(self, decisions: Sequence[Decision]) -> None:
        self._log.record(decisions)
        self._count(decisions)

    def commit_once(self, instalments: Sequence[Instalment]) -> list[bool]:
        """False marks one that an earlier try of its request has logged already."""
        logged = record_once(self._log, instalments)
        self._count([made for each in compress(instalments, logged) for made in each.decisions])
        return logged

    def stored(self, keyed: KeyedRequest, start: int, most: int) -> Reply:
        return earlier_reply(self._log.engine, keyed, start, most)

    def first_answer(self, keyed: KeyedRequest) -> bytes | None:
        """To a request about one person, if it has been answered."""
        parts = self.stored(keyed, 0, 1).parts
        if parts and parts[0] is None:
            raise ErasedError
        return parts[0] if parts else None

    def answer_once(self, decide: Callable[[], Decision], keyed: KeyedRequest | None) -> bytes:
        """The logged answer about one person, as JSON."""
        if keyed is None:
            decision = decide()
            self.commit([decision])
            return decision.answer
        while (first := self.first_answer(keyed)) is None:
            decision = decide()
            if self.commit_once([whole_reply(keyed, decision)])[0]:
                return decision.answer
        return first

    def _count(self, decisions: Sequence[Decision]) -> None:
        for model, count in Counter([(each.task, each.version) for each in decisions]).items():
            self._committed(*model, count)


def whole_reply(keyed: KeyedRequest, decision: Decision) -> Instalment:
    return Instalment(keyed, [decision], [Part(decision.employee_id, decision.answer)])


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
            _as_json(record.inputs),
            dumps({"prediction_id": prediction_id, **answer}),
            day,
        )
        for prediction_id, record, answer, key in zip(
            new_ids(len(records)), records, answers, keys, strict=False
        )
    ]


def _as_json(inputs: dict[str, Value]) -> bytes:
    try:
        return dumps(inputs)
    except TypeError:  # orjson refuses a whole number past 64 bits
        return json.dumps(inputs).encode()
