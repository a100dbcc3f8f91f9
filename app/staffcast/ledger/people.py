"""One person's rights over the log: to see all of it, and to have it erased.

A person is given as `ids`: every spelling under which the log may hold them, the usual one first.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import orjson
from sqlalchemy import ColumnElement, Connection, Engine, Row, Table, literal, select

from staffcast.errors import InputError, UnavailableError
from staffcast.ledger.blanking import blank, blank_decisions, chunks
from staffcast.ledger.database import backend_of, transaction
from staffcast.ledger.decisions import SELECT_DECISIONS, as_decision, new_ids
from staffcast.ledger.overrides import with_overrides
from staffcast.ledger.segments import decided_about
from staffcast.ledger.tables import (
    day_of,
    decisions,
    erased_rows,
    is_about,
    now,
    outcomes,
    receipts,
    replies,
    runs,
    scores,
    tag_of,
    timestamp,
)

_COUNTED = ("decisions", "overrides", "outcomes", "replies")


class Receipt(NamedTuple):
    """Proof that an erasure happened. It holds nothing derived from the person's id."""

    receipt_id: str
    time: str
    key: str
    decisions: int
    overrides: int
    outcomes: int
    replies: int
    complete: bool


def export_person(engine: Engine, *ids: str) -> dict[str, list[dict[str, Any]]]:
    """Their decisions with any overrides, their outcomes, and the replies kept for retries."""
    _check(ids)
    their_outcomes = select(outcomes).where(is_about(outcomes, ids)).order_by(outcomes.c.day)
    their_replies = select(replies).where(is_about(replies, ids))
    with transaction(engine) as connection:
        found = connection.execute(SELECT_DECISIONS.where(decided_about(ids))).all()
        loaded = connection.execute(their_outcomes).all()
        kept = sorted(connection.execute(their_replies))
    return {
        "decisions": with_overrides(engine, sorted(map(as_decision, found))),
        "outcomes": [_shown_outcome(row) for row in loaded],
        "replies": [{"time": timestamp(row.at), "reply": row.body} for row in kept],
    }


def erase_person(engine: Engine, *ids: str, key: str) -> Receipt:
    """Safe to repeat. A repeat finishes an erasure that failed, and returns that one's receipt."""
    _check(ids)
    try:
        with transaction(engine) as connection:
            this = receipts.c.id == _open_receipt(connection, tag_of(ids[0]), key)
            for counts in erase_in_steps(connection, ids):
                totals = {name: receipts.c[name] + counts[name] for name in _COUNTED}
                connection.execute(receipts.update().where(this).values(totals))
                connection.commit()
            backend_of(engine).scrub(connection)
            connection.execute(receipts.update().where(this).values(unfinished_tag=None))
            return _as_receipt(connection.execute(select(receipts).where(this)).one())
    except UnavailableError as error:
        raise UnavailableError(f"{error} The erasure is not complete: repeat it.") from None


def erase_in_steps(connection: Connection, ids: Sequence[str]) -> Iterator[Counter[str]]:
    """Blank all that is held about someone. Each step is short, and says what it took."""
    for chunk in chunks(connection.scalars(select(decisions.c.id).where(decided_about(ids))).all()):
        _note_erased(connection, decisions, decisions.c.id.in_(chunk))
        yield blank_decisions(connection, chunk)
    _note_erased(connection, outcomes, is_about(outcomes, ids))
    _note_erased(connection, replies, is_about(replies, ids))
    blank(connection, scores, scores.c.at.in_(select(runs.c.at)) & is_about(scores, ids))
    # A reply keeps its place, so that a late retry cannot log the person again.
    emptied = replies.update().values(employee_id=None, tag=None, body=None)
    yield Counter(
        outcomes=blank(connection, outcomes, is_about(outcomes, ids)),
        replies=connection.execute(emptied.where(is_about(replies, ids))).rowcount,
    )


def list_receipts(engine: Engine) -> list[Receipt]:
    with transaction(engine) as connection:
        rows = connection.execute(select(receipts).order_by(receipts.c.at)).all()
    return [_as_receipt(row) for row in rows]


def _open_receipt(connection: Connection, tag: int, key: str) -> str:
    unfinished = select(receipts.c.id).where(receipts.c.unfinished_tag == tag)
    receipt_id: str | None = connection.scalar(unfinished.limit(1))
    if receipt_id is None:
        [receipt_id] = new_ids(1)
        row = {"id": receipt_id, "at": now(), "key_name": key, "unfinished_tag": tag}
        connection.execute(receipts.insert().values(row | dict.fromkeys(_COUNTED, 0)))
    return receipt_id


def _note_erased(connection: Connection, table: Table, which: ColumnElement[bool]) -> None:
    rows = select(literal(table.name), table.c.seq, table.c.at).where(which)
    note = backend_of(connection.engine).insert_unless_held(erased_rows)
    connection.execute(note.from_select(erased_rows.c.keys(), rows))


def _as_receipt(row: Row[*tuple[Any, ...]]) -> Receipt:
    counts = {name: getattr(row, name) for name in _COUNTED}
    complete = row.unfinished_tag is None
    return Receipt(row.id, timestamp(row.at), row.key_name, **counts, complete=complete)


def _shown_outcome(row: Row[*tuple[Any, ...]]) -> dict[str, Any]:
    cells = orjson.loads(row.cells) if row.cells else None
    details = {"cells": cells, "resigned": row.resigned, "presumed": row.presumed or None}
    return {
        "task": row.task,
        "outcome": row.outcome,
        "date": day_of(row.day).isoformat(),
        **{name: value for name, value in details.items() if value is not None},
        "loaded": timestamp(row.at),
        "key": row.key_name,
    }


def _check(ids: Sequence[str]) -> None:
    if not ids or not all(re.fullmatch(r"[^\0\ud800-\udfff]+", each) for each in ids):
        raise InputError("Give the employee's id as it was sent with their records.")
