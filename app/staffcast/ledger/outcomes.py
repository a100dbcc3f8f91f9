"""What really happened, loaded later to be paired with the predictions that came before it."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import orjson
from sqlalchemy import Connection, Engine, select

from staffcast.ledger.blanking import blank, chunks
from staffcast.ledger.database import backend_of, transaction
from staffcast.ledger.tables import day_number, day_of, now, outcomes, tag_of

_READ_ROWS = 50_000  # per query: a long one would time out on PostgreSQL


class Outcome(NamedTuple):
    employee_id: str
    day: date
    happened: bool  # they met their goals, or they left. For attrition, False means employed
    # The cells that each model version reads by its own definition, such as an exit's reason.
    cells: tuple[tuple[str, str], ...] = ()  # (header, value)
    resigned: bool | None = None  # for models that did not save which reasons they count
    presumed: bool = False  # they had left by this day, but it is not known when


class OutcomeChanges(NamedTuple):
    added: Sequence[Outcome] = ()
    removed: Sequence[int] = ()  # keys of `held_outcomes`


def held_outcomes(engine: Engine, task: str) -> dict[int, Outcome]:
    """By row, in the order of loading."""
    names = ("seq", "employee_id", "day", "outcome", "cells", "resigned", "presumed")
    query = select(*(outcomes.c[name] for name in names)).where(outcomes.c.task == task)
    query = query.order_by(outcomes.c.seq).limit(_READ_ROWS)
    held: dict[int, Outcome] = {}
    seq = 0
    with transaction(engine) as connection:
        while rows := connection.execute(query.where(outcomes.c.seq > seq)).all():
            for seq, who, day, happened, cells, resigned, presumed in rows:
                pairs = tuple(orjson.loads(cells).items()) if cells else ()
                held[seq] = Outcome(who, day_of(day), happened, pairs, resigned, bool(presumed))
    return held


def store_outcomes(engine: Engine, task: str, changes: OutcomeChanges, key: str) -> None:
    with transaction(engine) as connection:
        backend_of(engine).begin_writing(connection)
        change_outcomes(connection, task, changes, key)


def change_outcomes(connection: Connection, task: str, changes: OutcomeChanges, key: str) -> None:
    at = now()
    rows = [
        (at, key, task, who, happened, day_number(day), tag_of(who),
         orjson.dumps(dict(cells)).decode() if cells else None, resigned, presumed)
        for who, day, happened, cells, resigned, presumed in changes.added
    ]  # fmt: skip
    backend_of(connection.engine).insert(connection, outcomes, rows)
    for chunk in chunks(changes.removed):
        blank(connection, outcomes, outcomes.c.seq.in_(chunk))


def clear_outcomes(engine: Engine, task: str) -> int:
    held = list(held_outcomes(engine, task))
    with transaction(engine) as connection:
        for chunk in chunks(held):
            blank(connection, outcomes, outcomes.c.seq.in_(chunk))
            connection.commit()
        backend_of(engine).scrub(connection)
    return len(held)
