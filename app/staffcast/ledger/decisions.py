"""The decision log: every answered prediction, written before its answer leaves."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any, NamedTuple

from sqlalchemy import Engine, PoolProxiedConnection, select

from staffcast.errors import NotFoundError, UnavailableError
from staffcast.ledger import retention
from staffcast.ledger.backend import PATIENCE, Row
from staffcast.ledger.blanking import CHUNK_ROWS
from staffcast.ledger.database import backend_of, failures, transaction, unavailable
from staffcast.ledger.tables import day_number, day_of, local_day, now, tag_of
from staffcast.ledger.tables import decisions as table

WHAT_IF = "what-if"  # the route that is logged, but counts towards neither drift nor outcomes
RUN = "run"  # the route of a run's decisions

# Smaller segments make inserts cheaper, and finding one person dearer.
SEGMENT_ROWS = 2048


class Decision(NamedTuple):
    id: str
    at: int  # microseconds since the epoch, UTC
    key: str  # the key's name
    route: str
    task: str
    version: int
    digest: str
    employee_id: str | None
    inputs: bytes  # JSON: as sent, under snake_case names
    answer: bytes  # JSON: the prediction as answered, with its horizon
    as_of: date | None = None  # the day from which it predicts. Format 1 did not record it

    @property
    def day(self) -> date:
        """The day from which it predicts: without a record of it, the day when it was logged."""
        return self.as_of or local_day(self.at)


SELECT_DECISIONS = select(
    *(column for column in table.c if column.name not in ("seq", "segment", "tag"))
)


def new_ids(count: int) -> list[str]:
    """Ascending ids of 32 hex digits: the microsecond, then 72 random bits."""
    prefix = f"{now():014x}"
    return [prefix + tail for tail in sorted(os.urandom(9 * count).hex(" ", 9).split())]


def as_decision(row: Sequence[Any]) -> Decision:
    *head, inputs, answer, day = row
    as_of = None if day is None else day_of(day)
    return Decision._make((*head, inputs.encode(), answer.encode(), as_of))


def as_rows(decisions: Sequence[Decision], segment: int) -> list[Row]:
    return [
        (id_, at, key, route, task, version, digest, who, inputs.decode(), answer.decode(),
         segment, tag_of(who), None if as_of is None else day_number(as_of))
        for id_, at, key, route, task, version, digest, who, inputs, answer, as_of in decisions
    ]  # fmt: skip


def no_such_decision() -> NotFoundError:
    return NotFoundError("There is no such decision. It may have been erased, or have expired.")


class DecisionLog:
    """Safe to share between threads. Every method raises UnavailableError on a failure."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._backend = backend_of(engine)
        self._lock = threading.Lock()
        self._writer: PoolProxiedConnection | None = None
        self._failed = False
        self._segment = 0
        self._room = 0  # rows left in the segment

    def record(self, decisions: Sequence[Decision]) -> None:
        """Commit all of them durably, or none. One call costs one flush: pass all that wait."""
        if decisions:
            self._append(as_rows(decisions, self.segment_for(decisions)))

    def get(self, decision_id: str) -> Decision:
        if not decision_id.isprintable():
            raise no_such_decision()
        with transaction(self.engine) as connection:
            row = connection.execute(SELECT_DECISIONS.where(table.c.id == decision_id)).first()
        if row is None:
            raise no_such_decision()
        return as_decision(row)

    def recent_inputs(self, task: str, version: int, limit: int) -> Iterator[Decision]:
        """What a model version was last asked about real people, newest first."""
        query = (
            SELECT_DECISIONS.add_columns(table.c.seq)
            .where(table.c.task == task, table.c.route != WHAT_IF)
            # Written as a range, so that no index but the model's can give this order.
            .where(table.c.version.between(version, version))
            .order_by(table.c.version.desc(), table.c.seq.desc())
        )
        older = query
        for taken in range(0, limit, CHUNK_ROWS):
            with transaction(self.engine) as connection:
                rows = connection.execute(older.limit(min(CHUNK_ROWS, limit - taken))).all()
            if not rows:
                return
            yield from (as_decision(row[:-1]) for row in rows)
            older = query.where(table.c.seq < rows[-1].seq)

    def ping(self) -> None:
        if self._failed:  # a full disk still answers reads, so only a write shows recovery
            self._append([(None,) * (len(table.c) - 1)])
        else:
            with transaction(self.engine) as connection:
                connection.execute(select(table.c.seq).limit(1)).all()

    def expire(self, days: int | None) -> int:
        """Erase old replies and whatever is older than `days`, and count the decisions."""
        return retention.expire(self.engine, days)

    def close(self) -> None:
        with self._lock:
            self._drop_writer()
        self.engine.dispose()

    def segment_for(self, decisions: Sequence[Decision]) -> int:
        """Needs no lock: any segment is right that is no later than its rows."""
        earliest = min([decision.at for decision in decisions])
        if self._room <= 0 or earliest < self._segment:
            self._segment, self._room = earliest, SEGMENT_ROWS
        self._room -= len(decisions)
        return min(self._segment, earliest)

    def _append(self, rows: Sequence[Row]) -> None:
        if not self._lock.acquire(timeout=self._backend.LONGEST_WAIT):
            raise UnavailableError("The decision log is unavailable: it is not keeping up.")
        try:
            self._write(rows)
            self._failed = False
        except failures(self.engine) as error:
            self._failed = True
            self._drop_writer()
            raise unavailable(self.engine, error) from None
        finally:
            self._lock.release()

    def _write(self, rows: Sequence[Row]) -> None:
        if self._writer is not None:
            started = time.monotonic()
            try:
                return self._backend.append(self._writer.driver_connection, rows)
            except failures(self.engine):
                # A connection that was dropped while idle fails at once. Unique ids make a
                # second try safe.
                if time.monotonic() - started > PATIENCE / 4:
                    raise
                self._drop_writer()
        self._writer = self.engine.raw_connection()
        return self._backend.append(self._writer.driver_connection, rows)

    def _drop_writer(self) -> None:
        if self._writer is not None:
            self._writer.invalidate()  # it commits by itself, so it must not return to the pool
            self._writer = None
