"""Answers kept for a day, so that a repeated request gets the first one and logs nothing.

An answer is a list of parts, each about at most one person, which lets an erasure take one result
out of a batch. Parts are committed with the decisions behind them, so nothing is ever half done:
of two requests that arrive at once, one commits and the other reads. A batch may be committed in
several instalments, and a repeat of one that was interrupted goes on where it stopped.
"""

import hashlib
import math
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

from sqlalchemy import Connection, Engine, select

from staffcast.errors import InputError
from staffcast.ledger import tables
from staffcast.ledger.backend import Row
from staffcast.ledger.blanking import CHUNK_ROWS, chunks
from staffcast.ledger.database import backend_of, transaction
from staffcast.ledger.decisions import Decision, DecisionLog, as_rows
from staffcast.ledger.tables import now, replies, tag_of

_COLUMNS = replies.c.keys()[1:]


class KeyReusedError(InputError):
    """An idempotency key came back with another request."""


class KeyedRequest(NamedTuple):
    name: str  # stands for the caller and their idempotency key
    fingerprint: str


class Part(NamedTuple):
    employee_id: str | None  # as the log holds it: the person whose erasure removes this part
    body: bytes  # UTF-8


class Instalment(NamedTuple):
    request: KeyedRequest
    decisions: Sequence[Decision]
    parts: Sequence[Part]  # at least one
    start: int = 0  # how many parts came before
    is_last: bool = True


class Reply(NamedTuple):
    parts: list[bytes | None]  # None where the person has been erased
    complete: bool


def keyed_request(api_secret: bytes, idempotency_key: bytes, *content: bytes) -> KeyedRequest:
    """`content` is the route, the query and the body.

    Both hashes depend on the caller's secret, which the log does not hold. So they cannot confirm
    a guess at a record, or at an idempotency key that was made from an employee's id.
    """
    digest = hashlib.sha256()
    hashes = []
    for group in ((api_secret, idempotency_key), content):
        for piece in group:
            digest.update(len(piece).to_bytes(8))
            digest.update(piece)
        hashes.append(digest.hexdigest()[:32])
    return KeyedRequest(*hashes)


def earlier_reply(
    engine: Engine, request: KeyedRequest, start: int = 0, most: float = math.inf
) -> Reply:
    """What has been answered so far, from part `start` on. No parts: the request is new.

    Reading stops once it has `most` parts or more.
    """
    query = select(replies.c.fingerprint, replies.c.is_last, replies.c.body)
    query = query.where(replies.c.request == request.name).order_by(replies.c.place)
    parts: list[bytes | None] = []
    with transaction(engine) as connection:
        while rows := connection.execute(
            query.where(replies.c.place >= start + len(parts)).limit(CHUNK_ROWS)
        ).all():
            if rows[0].fingerprint != request.fingerprint:
                raise KeyReusedError(
                    "This Idempotency-Key was used with another route, query or body. "
                    "Give each request a key of its own, and repeat a request unchanged."
                )
            parts += [None if row.body is None else row.body.encode() for row in rows]
            if rows[-1].is_last:
                return Reply(parts, complete=True)
            if len(parts) >= most:
                break
    return Reply(parts, complete=False)


def record_once(log: DecisionLog, instalments: Sequence[Instalment]) -> list[bool]:
    """Log each instalment with its decisions, in one commit.

    False marks one that another request got to first. Nothing of it is logged: answer with
    `earlier_reply` instead.
    """
    backend, at = backend_of(log.engine), now()
    contenders = {each.request.name: each for each in reversed(instalments)}
    rows = {name: _rows(each, at) for name, each in contenders.items()}
    with transaction(log.engine) as connection:
        backend.begin_writing(connection)
        won = _claim(connection, [rows[name][0] for name in sorted(rows)])  # sorted, or a deadlock
        backend.insert(connection, replies, [row for name in won for row in rows[name][1:]])
        logged = [
            each.request.name in won and contenders[each.request.name] is each
            for each in instalments
        ]
        decisions = [made for each in compress(instalments, logged) for made in each.decisions]
        if decisions:
            rows_to_log = as_rows(decisions, log.segment_for(decisions))
            backend.insert(connection, tables.decisions, rows_to_log)
    return logged


def keep_reply(connection: Connection, request: KeyedRequest, part: Part) -> bool:
    """Within the caller's transaction. False if another request got to it first."""
    return bool(_claim(connection, _rows(Instalment(request, [], [part]), now())))


def _claim(connection: Connection, firsts: Sequence[Row]) -> set[str]:
    """The requests whose first row the unique index lets in."""
    claim = backend_of(connection.engine).insert_unless_held(replies).returning(replies.c.request)
    named = [dict(zip(_COLUMNS, row, strict=True)) for row in firsts]
    return {name for some in chunks(named) for name in connection.scalars(claim.values(some))}


def _rows(instalment: Instalment, at: int) -> list[Row]:
    request, _, parts, start, is_last = instalment
    last_place = start + len(parts) - 1 if is_last else None
    return [
        (at, *request, place, int(place == last_place), who, tag_of(who), body.decode())
        for place, (who, body) in enumerate(parts, start)
    ]
