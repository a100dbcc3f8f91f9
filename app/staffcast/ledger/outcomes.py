"""What really happened, loaded later and paired with the predictions that came before it."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Engine, Select, func, select

from staffcast.ledger.blanking import blank, chunks
from staffcast.ledger.database import backend_of, transaction
from staffcast.ledger.decisions import WHAT_IF
from staffcast.ledger.tables import DAY, day_number, day_of, decisions, now, outcomes, tag_of

# Rows per query: a long read would hold up an erasure, and time out on PostgreSQL.
_SCAN_ROWS = 50_000


class Outcome(NamedTuple):
    employee_id: str
    day: date
    happened: bool  # they met their goals, or they left


class Forecast(NamedTuple):
    """A logged prediction that an outcome followed."""

    version: int
    digest: str
    day: date
    answer: dict[str, Any]
    next_outcome: Outcome


def store_outcomes(engine: Engine, task: str, loaded: Sequence[Outcome], key: str) -> int:
    """Count those that are new or changed. One replaces another of the same person and day."""
    held = {outcome: seq for seq, outcome in _held(engine, task).items()}
    fresh = [outcome for outcome in dict.fromkeys(loaded) if outcome not in held]
    source = {"at": now(), "key_name": key, "task": task}
    with transaction(engine) as connection:
        for chunk in chunks(fresh):
            rows = [
                {"employee_id": who, "tag": tag_of(who), "day": day_number(day), "outcome": yes}
                for who, day, yes in chunk
            ]
            opposites = (Outcome(who, day, not yes) for who, day, yes in chunk)
            replaced = [held[opposite] for opposite in opposites if opposite in held]
            connection.execute(outcomes.insert().values([source | row for row in rows]))
            blank(connection, outcomes, outcomes.c.seq.in_(replaced))
            connection.commit()
    return len(fresh)


def read_outcomes(engine: Engine, task: str) -> list[Outcome]:
    return list(_held(engine, task).values())


def clear_outcomes(engine: Engine, task: str) -> int:
    held = list(_held(engine, task))
    with transaction(engine) as connection:
        for chunk in chunks(held):
            blank(connection, outcomes, outcomes.c.seq.in_(chunk))
            connection.commit()
        backend_of(engine).scrub(connection)
    return len(held)


def forecasts(engine: Engine, task: str) -> Iterator[Forecast]:
    """For each outcome and model, the first prediction since the person's outcome before it."""
    held = _held(engine, task)
    firsts: dict[tuple[int, str, int], int] = {}
    with transaction(engine) as connection:
        low, high = (
            connection.scalar(select(end(decisions.c.seq))) for end in (func.min, func.max)
        )
        for start in range(low, high + 1, _SCAN_ROWS) if held and high else ():
            for version, digest, outcome, seq in connection.execute(_first_pairs(task, start)):
                firsts.setdefault((version, digest, outcome), seq)
        pairs = {seq: pair for pair, seq in firsts.items() if pair[2] in held}
        for chunk in chunks(sorted(pairs)):
            query = select(decisions.c.seq, decisions.c.at, decisions.c.answer)
            query = query.where(decisions.c.seq.in_(chunk), decisions.c.at.is_not(None))
            for seq, at, answer in connection.execute(query.order_by(decisions.c.seq)).all():
                version, digest, outcome = pairs[seq]
                day = day_of(at // DAY)
                yield Forecast(version, digest, day, orjson.loads(answer), held[outcome])


def _first_pairs(task: str, start: int) -> Select[*tuple[Any, ...]]:
    next_outcome = (
        select(outcomes.c.seq)
        .where(
            outcomes.c.tag == decisions.c.tag,
            outcomes.c.employee_id == decisions.c.employee_id,
            outcomes.c.task == task,
            outcomes.c.day >= decisions.c.at // DAY,
        )
        .order_by(outcomes.c.day)
        .limit(1)
        .scalar_subquery()
        .label("next_outcome")
    )
    return (
        select(decisions.c.version, decisions.c.digest, next_outcome, func.min(decisions.c.seq))
        .where(
            decisions.c.seq.between(start, start + _SCAN_ROWS - 1),
            decisions.c.task.concat("") == task,  # in this form, so that `seq` drives the scan
            decisions.c.route != WHAT_IF,
        )
        .group_by(decisions.c.version, decisions.c.digest, next_outcome)
    )


def _held(engine: Engine, task: str) -> dict[int, Outcome]:
    query = select(outcomes.c.seq, outcomes.c.employee_id, outcomes.c.day, outcomes.c.outcome)
    with transaction(engine) as connection:
        rows = connection.execute(query.where(outcomes.c.task == task)).all()
    return {seq: Outcome(who, day_of(day), happened) for seq, who, day, happened in rows}
