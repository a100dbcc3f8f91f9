"""One person's rights over the log: to see all of it, and to have it erased."""

import re
from collections import Counter
from typing import Any, NamedTuple

from sqlalchemy import Engine, Select, func, select

from staffcast.errors import InputError, UnavailableError
from staffcast.ledger.blanking import blank, blank_decisions, chunks
from staffcast.ledger.database import backend_of, transaction
from staffcast.ledger.decisions import SELECT_DECISIONS, as_decision, new_ids
from staffcast.ledger.overrides import with_overrides
from staffcast.ledger.tables import (
    day_of,
    decisions,
    is_about,
    now,
    outcomes,
    receipts,
    tag_of,
    timestamp,
)


class Receipt(NamedTuple):
    """Proof that an erasure happened. It holds nothing derived from the person's id."""

    receipt_id: str
    time: str
    key: str
    decisions: int
    overrides: int
    outcomes: int


def export_person(engine: Engine, employee_id: str) -> dict[str, list[dict[str, Any]]]:
    """Their decisions with any overrides, and their outcomes, oldest first."""
    _check(employee_id)
    their_outcomes = select(outcomes).where(is_about(outcomes, employee_id))
    with transaction(engine) as connection:
        found = connection.execute(_theirs(SELECT_DECISIONS, employee_id)).all()
        loaded = connection.execute(their_outcomes.order_by(outcomes.c.day)).all()
    return {
        "decisions": with_overrides(engine, sorted(map(as_decision, found))),
        "outcomes": [
            {
                "task": row.task,
                "outcome": row.outcome,
                "date": day_of(row.day).isoformat(),
                "loaded": timestamp(row.at),
                "key": row.key_name,
            }
            for row in loaded
        ],
    }


def erase_person(engine: Engine, employee_id: str, key: str) -> Receipt:
    """Safe to repeat, which is also how an interrupted erasure is finished."""
    _check(employee_id)
    counts = Counter(decisions=0, overrides=0, outcomes=0)
    with transaction(engine) as connection:
        ids = connection.scalars(_theirs(select(decisions.c.id), employee_id)).all()
        for chunk in chunks(ids):
            connection.commit()
            counts.update(blank_decisions(connection, chunk))
        counts["outcomes"] = blank(connection, outcomes, is_about(outcomes, employee_id))
        receipt = {"id": new_ids(1)[0], "at": now(), "key_name": key, **counts}
        connection.execute(receipts.insert().values(receipt))
    try:
        with transaction(engine) as connection:
            backend_of(engine).scrub(connection)
    except UnavailableError as error:
        raise UnavailableError(f"{error} The erasure is not complete: repeat it.") from None
    return _as_receipt(**receipt)


def list_receipts(engine: Engine) -> list[Receipt]:
    with transaction(engine) as connection:
        rows = connection.execute(select(receipts).order_by(receipts.c.at)).mappings().all()
    return [_as_receipt(**row) for row in rows]


def _as_receipt(id: Any, at: Any, key_name: Any, **counts: Any) -> Receipt:
    return Receipt(id, timestamp(at), key_name, **counts)


def _theirs(query: Select[*tuple[Any, ...]], employee_id: str) -> Select[*tuple[Any, ...]]:
    """Hop from segment to segment of the person index, and probe each for the tag."""
    ahead = decisions.alias("ahead")
    lowest = select(func.min(ahead.c.segment).label("segment"))
    segments = lowest.cte("segments", recursive=True)
    following = lowest.where(ahead.c.segment > segments.c.segment).scalar_subquery()
    segments = segments.union_all(select(following).where(segments.c.segment.is_not(None)))
    probes = decisions.alias("probes")
    tagged = select(probes.c.seq).where(
        probes.c.segment.in_(select(segments.c.segment)), probes.c.tag == tag_of(employee_id)
    )
    return query.where(decisions.c.seq.in_(tagged), decisions.c.employee_id == employee_id)


def _check(employee_id: str) -> None:
    if not re.fullmatch(r"[^\0\ud800-\udfff]+", employee_id):
        raise InputError("Give the employee's id as it was sent with their records.")
