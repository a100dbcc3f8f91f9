"""Single records that arrive together are scored, and committed to the log, together.

There is no timer. A lone request starts at once, and whatever arrives while one batch is being
scored becomes the next.
"""

import asyncio
import threading
from queue import SimpleQueue
from typing import NamedTuple

from staffcast.inference.predictor import Predictor
from staffcast.ledger.decisions import Decision
from staffcast.schema.records import Record
from staffcast.service import limits
from staffcast.service.lanes import overloaded
from staffcast.service.recorder import Recorder, as_decisions


class _Waiting(NamedTuple):
    record: Record
    key: str
    answer: asyncio.Future[bytes]


_Batch = dict[Predictor, list[_Waiting]]


class Batcher:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._next: _Batch = {}
        self._busy = False
        self._batches: SimpleQueue[_Batch] = SimpleQueue()

    def start(self) -> None:
        self._loop = asyncio.get_running_loop()
        # A plain thread and queue: an executor's hand-over costs more than scoring one record.
        threading.Thread(target=self._work, name="batcher", daemon=True).start()

    def predict(self, predictor: Predictor, record: Record, key: str) -> asyncio.Future[bytes]:
        """The logged prediction, as JSON. The record is valid, so it cannot fail its batch."""
        waiting = self._next.setdefault(predictor, [])
        if len(waiting) >= limits.WAITING_RECORDS:
            raise overloaded()
        answer: asyncio.Future[bytes] = self._loop.create_future()
        waiting.append(_Waiting(record, key, answer))
        if not self._busy:
            self._busy = True
            self._loop.call_soon(self._hand_over)
        return answer

    def _hand_over(self) -> None:
        batch, self._next = self._next, {}
        self._busy = bool(batch)
        if batch:
            self._batches.put(batch)

    def _work(self) -> None:
        while True:
            batch = self._batches.get()
            try:
                outcome: list[Decision] | Exception = self._score(batch)
            except Exception as error:
                outcome = error
            self._loop.call_soon_threadsafe(self._deliver, batch, outcome)

    def _score(self, batch: _Batch) -> list[Decision]:
        decisions = []
        for predictor, waiting in batch.items():
            records, keys, _ = zip(*waiting, strict=True)
            answers = predictor.answer(records)
            decisions += as_decisions(predictor, records, answers, keys, "predict")
        self._recorder.commit(decisions)
        return decisions

    def _deliver(self, batch: _Batch, outcome: list[Decision] | Exception) -> None:
        answers = (each.answer for waiting in batch.values() for each in waiting)
        for index, answer in enumerate(answers):
            if answer.cancelled():
                continue
            if isinstance(outcome, Exception):
                answer.set_exception(outcome)
            else:
                answer.set_result(outcome[index].answer)
        self._hand_over()
