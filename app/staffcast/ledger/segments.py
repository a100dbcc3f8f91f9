"""Finding decisions by way of their segments, with no index that holds an id."""

from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, func, select

from staffcast.ledger.tables import decisions, runs, tag_of

# A long read would hold up an erasure on SQLite, and time out on PostgreSQL.
_SEGMENTS_PER_QUERY = 10


def decided_about(ids: Collection[str]) -> ColumnElement[bool]:
    """Probe each segment of the person index for the tags."""
    probes = decisions.alias("probes")
    tagged = select(probes.c.seq).where(
        probes.c.segment.in_(_segments()), probes.c.tag.in_(map(tag_of, ids))
    )
    return decisions.c.seq.in_(tagged) & decisions.c.employee_id.in_(ids)


def scan_outside_runs(
    connection: Connection, query: Select[*tuple[Any, ...]]
) -> Iterator[Row[*tuple[Any, ...]]]:
    """Run a query over the decisions that have an id and belong to no run, a few at a time."""
    of_runs = set(connection.scalars(select(runs.c.at)))
    others = sorted(set(connection.scalars(_segments())) - of_runs - {None})
    for start in range(0, len(others), _SEGMENTS_PER_QUERY):
        some = decisions.c.segment.in_(others[start : start + _SEGMENTS_PER_QUERY])
        yield from connection.execute(query.where(some, decisions.c.tag >= 0)).all()


def _segments() -> Select[Any]:
    """Hop from each segment of the index to the next."""
    ahead = decisions.alias("ahead")
    lowest = select(func.min(ahead.c.segment).label("segment"))
    segments = lowest.cte("segments", recursive=True, nesting=True)
    following = lowest.where(ahead.c.segment > segments.c.segment).scalar_subquery()
    segments = segments.union_all(select(following).where(segments.c.segment.is_not(None)))
    return select(segments.c.segment)
