"""Erasing what has outlived the operator's retention period."""

from sqlalchemy import Connection, Engine, Table, select

from staffcast.errors import InputError
from staffcast.ledger.blanking import CHUNK_ROWS, blank, blank_decisions, chunks, drop_blanks
from staffcast.ledger.database import backend_of, transaction
from staffcast.ledger.tables import (
    ABOUT_PEOPLE,
    DAY,
    decisions,
    now,
    outcomes,
    replies,
    runs,
    scores,
)

REPLY_DAYS = 1  # no longer than the shortest retention period


def expire(engine: Engine, days: int | None) -> int:
    """Erase replies after a day and, given a period, all else after that. Counts the decisions."""
    if days is not None and days < 1:
        raise InputError("The retention period must be at least one day.")
    with transaction(engine) as connection:
        expired_replies = _expire_replies(connection, now() - REPLY_DAYS * DAY)
        if days is None and not expired_replies:
            return 0
        expired = _expire_records(connection, max(0, now() - days * DAY)) if days else 0
        for table in ABOUT_PEOPLE:
            while drop_blanks(connection, table):
                connection.commit()
        connection.commit()
        backend_of(engine).scrub(connection)
    return expired


def _expire_records(connection: Connection, cutoff: int) -> int:
    """A run goes after its rows, since an erasure finds them by way of it."""
    _blank_older(connection, scores, cutoff)
    old_decisions = (
        select(decisions.c.id)
        .where(decisions.c.segment < cutoff, decisions.c.at < cutoff)
        .order_by(decisions.c.segment)
        .limit(CHUNK_ROWS)
    )
    expired = 0
    while ids := connection.scalars(old_decisions).all():
        expired += blank_decisions(connection, ids)["decisions"]
        connection.commit()
    connection.execute(runs.delete().where(runs.c.at < cutoff))
    _blank_older(connection, outcomes, cutoff)
    return expired


def _blank_older(connection: Connection, table: Table, cutoff: int) -> None:
    old = select(table.c.seq).where(table.c.at < cutoff).limit(20 * CHUNK_ROWS)
    while rows := connection.scalars(old).all():
        for chunk in chunks(rows):
            blank(connection, table, table.c.seq.in_(chunk))
            connection.commit()


def _expire_replies(connection: Connection, cutoff: int) -> bool:
    """A reply goes with its oldest part, and from its end, so that what is left has no gap."""
    old = select(replies.c.request).where(replies.c.at < cutoff).order_by(replies.c.at)
    found = False
    while requests := set(connection.scalars(old.limit(CHUNK_ROWS))):
        found = True
        parts = select(replies.c.place, replies.c.seq).where(replies.c.request.in_(requests))
        for chunk in chunks(sorted(connection.execute(parts), reverse=True)):
            blank(connection, replies, replies.c.seq.in_([seq for _, seq in chunk]))
            connection.commit()
    return found
