"""Runs: everyone scored on one day, logged together with the figures drawn from them."""

from collections.abc import Sequence
from datetime import date
from operator import itemgetter
from typing import Any, NamedTuple

import orjson
from sqlalchemy import ColumnElement, Connection, Engine, Row, and_, func, select

from staffcast.ledger import tables
from staffcast.ledger.database import backend_of, transaction
from staffcast.ledger.decisions import RUN, Decision, as_rows
from staffcast.ledger.keys import COMMAND_LINE
from staffcast.ledger.outcomes import OutcomeChanges, change_outcomes
from staffcast.ledger.tables import day_number, day_of, now, runs, scores, tag_of

_READ_ROWS = 5000


class Run(NamedTuple):
    task: str
    as_of: date
    version: int
    digest: str
    horizon_months: int | None
    fingerprint: str  # of who was scored, and on which inputs
    summary: dict[str, Any]  # aggregates only: no erasure looks in here, or in the forecast
    forecast: dict[str, Any] | None = None
    at: int = 0  # when it was logged, which identifies it. `record_run` sets it


class Score(NamedTuple):
    prediction_id: str
    probability: float
    band: str


def record_run(
    engine: Engine, run: Run, decisions: Sequence[Decision], outcomes: OutcomeChanges | None = None
) -> tuple[Run, bool]:
    """Log a run, with the outcomes in its export, whole or not at all.

    Returns the run as logged, and whether it was new.

    A repeat has the same day, model and fingerprint. It logs no decision, and only refreshes the
    summary and the forecast. Any other run for that day is replaced: its decisions stay on record,
    since people may have acted on them, but no query here returns it any more.
    """
    at, backend = now(), backend_of(engine)
    # Made before the transaction, during which SQLite keeps the service waiting.
    decided = as_rows([each._replace(at=at, route=RUN, as_of=run.as_of) for each in decisions], at)
    scored = [_score_row(at, each) for each in decisions if each.employee_id is not None]
    with transaction(engine) as connection:
        backend.begin_long_job(connection)
        earlier_at = connection.scalar(select(runs.c.at).where(_same_run(run)))
        run = run._replace(at=earlier_at or at)
        connection.execute(runs.update().where(_same_day(run)).values(replaced=True))
        connection.execute(runs.delete().where(runs.c.at == run.at))
        connection.execute(runs.insert().values(_run_row(run)))
        if earlier_at is None:
            backend.insert(connection, tables.decisions, decided)
            backend.insert(connection, scores, scored)
        if outcomes is not None:
            change_outcomes(connection, run.task, outcomes, COMMAND_LINE)
    return run, earlier_at is None


def logged_before(engine: Engine, run: Run) -> Run | None:
    """The run, replaced or not, of which this one would be a repeat."""
    with transaction(engine) as connection:
        row = connection.execute(select(runs).where(_same_run(run))).first()
    return None if row is None else _as_run(row)


def list_runs(engine: Engine, task: str) -> list[Run]:
    """The run that stands for each day, earliest day first."""
    query = select(runs).where(runs.c.task == task, ~runs.c.replaced).order_by(runs.c.as_of)
    with transaction(engine) as connection:
        return [_as_run(row) for row in connection.execute(query)]


def latest_run(engine: Engine, task: str, before: date | None = None) -> Run | None:
    """The run for the latest day, or for the latest day before the one given."""
    query = select(runs).where(runs.c.task == task, ~runs.c.replaced)
    if before is not None:
        query = query.where(runs.c.as_of < day_number(before))
    with transaction(engine) as connection:
        row = connection.execute(query.order_by(runs.c.as_of.desc()).limit(1)).first()
    return None if row is None else _as_run(row)


def scores_of(engine: Engine, run: Run) -> dict[str, Score]:
    """By employee id. Whoever has been erased since is missing."""
    with transaction(engine) as connection:
        names = ("employee_id", "decision_id", "probability", "band")
        people, *columns = read_scores(connection, run.at, *names)
    return dict(zip(people, map(Score, *columns), strict=True))


def read_scores(connection: Connection, at: int, *columns: str) -> list[list[Any]]:
    """Some columns of one run's scores. Runs take turns, so its rows lie together."""
    # `+ 0` keeps the planner from walking the whole table in the order of `seq`.
    ends = select(func.min(scores.c.seq + 0), func.max(scores.c.seq + 0)).where(scores.c.at == at)
    first, last = connection.execute(ends).one()
    query = select(*(scores.c[name] for name in columns)).where(scores.c.at + 0 == at)
    found: list[list[Any]] = [[] for _ in columns]
    for start in range(first, last + 1, _READ_ROWS) if first else ():
        part = scores.c.seq.between(start, start + _READ_ROWS - 1)
        with connection.execute(query.where(part)) as result:
            rows = result.cursor.fetchall()  # the driver's tuples, which are cheaper than Rows
        for place, column in enumerate(found):
            column += map(itemgetter(place), rows)
    return found


def _same_day(run: Run) -> ColumnElement[bool]:
    return (runs.c.task == run.task) & (runs.c.as_of == day_number(run.as_of))


def _same_run(run: Run) -> ColumnElement[bool]:
    return and_(
        _same_day(run),
        runs.c.version == run.version,
        runs.c.digest == run.digest,
        runs.c.fingerprint == run.fingerprint,
        runs.c.horizon_months.is_not_distinct_from(run.horizon_months),
    )


def _score_row(at: int, decision: Decision) -> tuple[Any, ...]:
    who, answer = decision.employee_id, orjson.loads(decision.answer)
    return at, who, tag_of(who), decision.id, answer["probability"], answer["band"]


def _run_row(run: Run) -> dict[str, Any]:
    return run._asdict() | {
        "as_of": day_number(run.as_of),
        "summary": orjson.dumps(run.summary).decode(),
        "forecast": orjson.dumps(run.forecast).decode(),
        "replaced": False,
    }


def _as_run(row: Row[*tuple[Any, ...]]) -> Run:
    stored = Run._make(getattr(row, name) for name in Run._fields)
    return stored._replace(
        as_of=day_of(row.as_of),
        summary=orjson.loads(row.summary),
        forecast=orjson.loads(row.forecast),
    )
