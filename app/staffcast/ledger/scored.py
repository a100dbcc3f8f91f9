"""Who was scored, and when: the whole log, read a little at a time."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Engine, select

from staffcast.ledger.blanking import chunks
from staffcast.ledger.database import transaction
from staffcast.ledger.decisions import WHAT_IF
from staffcast.ledger.runs import read_scores
from staffcast.ledger.segments import scan_outside_runs
from staffcast.ledger.tables import day_of, decisions, local_day, runs


class PastScoring(NamedTuple):
    day: date
    seq: int
    employee_id: str
    version: int
    digest: str


def scorings_outside_runs(engine: Engine, task: str) -> Iterator[PastScoring]:
    """The service's decisions about people who have an id, in no particular order."""
    names = ("as_of", "at", "seq", "employee_id", "version", "digest")
    query = select(*(decisions.c[name] for name in names)).where(
        decisions.c.task.concat("") == task,  # in this form, so that segments drive the scan
        decisions.c.route != WHAT_IF,
    )
    with transaction(engine) as connection:
        for as_of, at, *rest in scan_outside_runs(connection, query):
            yield PastScoring(local_day(at) if as_of is None else day_of(as_of), *rest)


def answers_to(
    engine: Engine, scorings: Sequence[PastScoring]
) -> Iterator[tuple[PastScoring, Any]]:
    """Each with its answer, unless it has been erased meanwhile."""
    query = select(decisions.c.seq, decisions.c.answer).where(decisions.c.answer.is_not(None))
    with transaction(engine) as connection:
        for chunk in chunks(scorings):
            by_seq = {scoring.seq: scoring for scoring in chunk}
            for seq, answer in connection.execute(query.where(decisions.c.seq.in_(by_seq))).all():
                yield by_seq[seq], orjson.loads(answer)


def days_last_scored(engine: Engine, task: str, until: date = date.max) -> dict[str, date]:
    """By id as logged, for everyone who has a decision in the log from no later than `until`."""
    days: dict[str, date] = {}
    in_order = select(runs.c.at, runs.c.as_of).where(runs.c.task == task).order_by(runs.c.as_of)
    with transaction(engine) as connection:
        for at, as_of in connection.execute(in_order).all():
            if (day := day_of(as_of)) <= until:
                [people] = read_scores(connection, at, "employee_id")
                days |= dict.fromkeys(people, day)
    for scoring in scorings_outside_runs(engine, task):
        if days.get(scoring.employee_id, date.min) < scoring.day <= until:
            days[scoring.employee_id] = scoring.day
    return days
