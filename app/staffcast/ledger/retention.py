"""Erasing what has outlived the operator's retention period."""

from sqlalchemy import Engine, select

from staffcast.errors import InputError
from staffcast.ledger.blanking import CHUNK_ROWS, blank, blank_decisions, chunks, drop_blanks
from staffcast.ledger.database import backend_of, transaction
from staffcast.ledger.tables import DAY, decisions, now, outcomes, overrides


def expire(engine: Engine, days: int) -> int:
    """Erase older decisions with their overrides, and outcomes loaded before then."""
    if days < 1:
        raise InputError("The retention period must be at least one day.")
    cutoff = max(0, now() - days * DAY)
    old_decisions = (
        select(decisions.c.id)
        .where(decisions.c.segment < cutoff, decisions.c.at < cutoff)
        .order_by(decisions.c.segment)
        .limit(CHUNK_ROWS)
    )
    expired = 0
    with transaction(engine) as connection:
        while ids := connection.scalars(old_decisions).all():
            expired += blank_decisions(connection, ids)["decisions"]
            connection.commit()
        old_outcomes = connection.scalars(select(outcomes.c.seq).where(outcomes.c.at < cutoff))
        for chunk in chunks(old_outcomes.all()):
            blank(connection, outcomes, outcomes.c.seq.in_(chunk))
            connection.commit()
        for table in (decisions, overrides, outcomes):
            while drop_blanks(connection, table):
                connection.commit()
        connection.commit()
        backend_of(engine).scrub(connection)
    return expired
