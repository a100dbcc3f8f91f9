"""Single records that arrive together are read, scored and committed to the log together.

There is no timer. A batch starts as soon as the event loop has no more requests to add to it, and
whatever arrives while it is being scored becomes the next.
"""

import asyncio
import threading
from collections import defaultdict
from datetime import date
from queue import SimpleQueue

from staffcast.decisions.recorder import Recorder, as_decisions
from staffcast.errors import StaffcastError, without_frames
from staffcast.inference.predictor import Predictor
from staffcast.schema.records import Record
from staffcast.service import limits
from staffcast.service.http.bodies import parse_json
from staffcast.service.running.lanes import overloaded

_FULL_BATCH = 128

_Waiting = tuple[bytes, str, asyncio.Future[bytes]]  # the body, the key's name and the answer
_Question = tuple[Predictor, date]
_Batch = dict[_Question, list[_Waiting]]
_Valid = tuple[Record, str, asyncio.Future[bytes]]
_Outcome = tuple[asyncio.Future[bytes], bytes | Exception]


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

    def predict(
        self, predictor: Predictor, body: bytes, key: str, day: date
    ) -> asyncio.Future[bytes]:
        """The logged prediction, as JSON. A bad record fails alone."""
        waiting = self._next.setdefault((predictor, day), [])
        if len(waiting) >= limits.WAITING_RECORDS:
            raise overloaded()
        answer: asyncio.Future[bytes] = self._loop.create_future()
        waiting.append((body, key, answer))
        if not self._busy:
            self._busy = True
            self._loop.call_soon(self._gather, 0, 0)
        return answer

    def _gather(self, before: int, earlier: int) -> None:
        """A request takes two turns of the loop to get here, so two quiet turns end a batch."""
        size = sum(map(len, self._next.values()))
        if earlier < size < _FULL_BATCH:
            self._loop.call_soon(self._gather, size, before)
            return
        batch, self._next = self._next, {}
        self._busy = bool(batch)
        if batch:
            self._batches.put(batch)

    def _work(self) -> None:
        while True:
            self._loop.call_soon_threadsafe(self._deliver, self._outcomes(self._batches.get()))

    def _outcomes(self, batch: _Batch) -> list[_Outcome]:
        valid, refused = _read(batch)
        answers = [answer for each in valid.values() for _, _, answer in each]
        try:
            return [*zip(answers, self._score(valid), strict=True), *refused]
        except Exception as error:
            return [*((answer, error) for answer in answers), *refused]

    def _score(self, valid: dict[_Question, list[_Valid]]) -> list[bytes]:
        decisions = []
        for (predictor, day), each in valid.items():
            records, keys, _ = zip(*each, strict=True)
            answers = predictor.answer(records)
            rulings = self._recorder.rulings
            decisions += as_decisions(predictor, records, answers, keys, "predict", day, rulings)
        self._recorder.commit(decisions)  # one flush, however many models
        return [decision.answer for decision in decisions]

    def _deliver(self, outcomes: list[_Outcome]) -> None:
        for answer, outcome in outcomes:
            if answer.cancelled():
                continue
            if isinstance(outcome, Exception):
                answer.set_exception(outcome)
            else:
                answer.set_result(outcome)
        self._gather(0, 0)


def _read(batch: _Batch) -> tuple[dict[_Question, list[_Valid]], list[_Outcome]]:
    """The records that can be scored, and the error of each of the others."""
    valid: dict[_Question, list[_Valid]] = defaultdict(list)
    refused: list[_Outcome] = []
    for (predictor, day), waiting in batch.items():
        for body, key, answer in waiting:
            try:
                record = predictor.intake.record(parse_json(body), day)
            except StaffcastError as error:
                refused.append((answer, without_frames(error)))
            except Exception as error:  # a fault, whose frames the process log needs
                refused.append((answer, error))
            else:
                valid[predictor, day].append((record, key, answer))
    return valid, refused
