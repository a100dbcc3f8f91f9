"""Single records that arrive together are read, scored and committed to the log together.

There is no timer. A batch starts as soon as the event loop has no more requests to add to it, and
whatever arrives while it is being scored becomes the next.
"""

import asyncio
import threading
from dataclasses import dataclass
from datetime import date
from queue import SimpleQueue

from staffcast.decisions.recorder import Recorder, as_decisions, whole_reply
from staffcast.errors import StaffcastError, without_frames
from staffcast.inference.predictor import Predictor
from staffcast.ledger.decisions import Decision
from staffcast.ledger.replies import KeyedRequest
from staffcast.service import limits
from staffcast.service.parsing import parse_json
from staffcast.service.running.lanes import overloaded

_FULL_BATCH = 128


@dataclass(slots=True, eq=False)
class _Asked:
    body: bytes
    key: str  # the API key's name
    keyed: KeyedRequest | None
    answer: asyncio.Future[bytes]


_Batch = dict[tuple[Predictor, date], list[_Asked]]
_Outcomes = dict[asyncio.Future[bytes], bytes | Exception]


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
        self,
        predictor: Predictor,
        body: bytes,
        key: str,
        day: date,
        keyed: KeyedRequest | None = None,
    ) -> asyncio.Future[bytes]:
        """The logged prediction, as JSON. A bad record fails alone."""
        waiting = self._next.setdefault((predictor, day), [])
        if len(waiting) >= limits.WAITING_RECORDS:
            raise overloaded()
        answer: asyncio.Future[bytes] = self._loop.create_future()
        waiting.append(_Asked(body, key, keyed, answer))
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

    def _outcomes(self, batch: _Batch) -> _Outcomes:
        outcomes: _Outcomes = {}
        try:
            self._commit(self._decide(batch, outcomes), outcomes)
        except Exception as error:
            everyone = (asked.answer for waiting in batch.values() for asked in waiting)
            return dict.fromkeys(everyone, error) | outcomes
        return outcomes

    def _decide(self, batch: _Batch, outcomes: _Outcomes) -> list[tuple[_Asked, Decision]]:
        """A record that cannot be read gets its outcome here."""
        decided: list[tuple[_Asked, Decision]] = []
        for (predictor, day), waiting in batch.items():
            valid, records = [], []
            for asked in waiting:
                try:
                    records.append(predictor.intake.record(parse_json(asked.body), day))
                    valid.append(asked)
                except StaffcastError as error:
                    outcomes[asked.answer] = self._first_answer(asked) or without_frames(error)
                except Exception as error:  # a fault, whose frames the process log needs
                    outcomes[asked.answer] = error
            answers, keys = predictor.answer(records), [asked.key for asked in valid]
            rulings = self._recorder.rulings
            made = as_decisions(predictor, records, answers, keys, "predict", day, rulings)
            decided += zip(valid, made, strict=True)
        return decided

    def _commit(self, decided: list[tuple[_Asked, Decision]], outcomes: _Outcomes) -> None:
        """One flush however many models, and one more for requests with an idempotency key."""
        plain = {asked.answer: made for asked, made in decided if asked.keyed is None}
        self._recorder.commit(list(plain.values()))
        outcomes |= {answer: made.answer for answer, made in plain.items()}
        keyed = {asked: whole_reply(asked.keyed, made) for asked, made in decided if asked.keyed}
        if keyed:
            logged = self._recorder.commit_once(list(keyed.values()))
            for (asked, reply), is_first in zip(keyed.items(), logged, strict=True):
                first = reply.parts[0].body if is_first else self._first_answer(asked)
                outcomes[asked.answer] = first or overloaded()  # it expired this very moment

    def _first_answer(self, asked: _Asked) -> bytes | Exception | None:
        try:
            return self._recorder.first_answer(asked.keyed) if asked.keyed else None
        except StaffcastError as error:
            return without_frames(error)

    def _deliver(self, outcomes: _Outcomes) -> None:
        for answer, outcome in outcomes.items():
            if answer.cancelled():
                continue
            if isinstance(outcome, Exception):
                answer.set_exception(outcome)
            else:
                answer.set_result(outcome)
        self._gather(0, 0)
