"""The tables as the code expects them. The migrations create them.

Times are microseconds since the epoch, UTC. Days are counted from the epoch too. In the tables that
describe people, rows are only ever appended or blanked: blanking.py says why.
"""

import time
import zlib
from collections.abc import Collection
from datetime import date, datetime, timedelta

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Double,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
)

FORMAT = "2"  # the newest migration
DAY = 86_400_000_000
NO_TAG = -1  # for a row with no id: SQLite's driver is slow to bind a None
_EPOCH = datetime(1970, 1, 1)
_EPOCH_ORDINAL = _EPOCH.toordinal()

metadata = MetaData()


def _sequence() -> Column[int]:
    return Column("seq", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)


decisions = Table(
    "decisions",
    metadata,
    _sequence(),
    Column("id", Text().with_variant(Text(collation="C"), "postgresql")),
    Column("at", BigInteger),
    Column("key_name", Text),
    Column("route", Text),
    Column("task", Text),
    Column("version", Integer),
    Column("digest", Text),
    Column("employee_id", Text),
    Column("inputs", Text),
    Column("answer", Text),
    # A stretch of rows from one writer, named by a time that is no later than any of theirs.
    # Leading the person index with it keeps inserts on a few pages, however large the log is.
    Column("segment", BigInteger),
    Column("tag", Integer),
    Column("as_of", Integer),  # null in rows of format 1
    Index("decisions_by_id", "id", unique=True),
    Index("decisions_by_person", "segment", "tag"),
    Index("decisions_by_model", "task", "version", "seq"),
)

overrides = Table(
    "overrides",
    metadata,
    _sequence(),
    Column("decision_id", Text),
    Column("at", BigInteger),
    Column("key_name", Text),
    Column("reviewer", Text),
    Column("prediction", Boolean),
    Column("band", Text),
    Column("reason", Text),
    Index("overrides_by_decision", "decision_id"),
)

outcomes = Table(
    "outcomes",
    metadata,
    _sequence(),
    Column("at", BigInteger),
    Column("key_name", Text),
    Column("task", Text),
    Column("employee_id", Text),
    Column("outcome", Boolean),
    Column("day", Integer),
    Column("tag", Integer),
    Column("cells", Text),  # JSON
    Column("resigned", Boolean),
    Column("presumed", Boolean),
    Index("outcomes_by_person", "tag"),
)

# A run is known by its time, which is also its decisions' time and their segment.
runs = Table(
    "runs",
    metadata,
    Column("at", BigInteger, primary_key=True, autoincrement=False),
    Column("task", Text, nullable=False),
    Column("as_of", Integer, nullable=False),
    Column("version", Integer, nullable=False),
    Column("digest", Text, nullable=False),
    Column("horizon_months", Integer),
    Column("fingerprint", Text, nullable=False),
    Column("summary", Text, nullable=False),
    Column("forecast", Text),
    Column("replaced", Boolean, nullable=False),
)

# What later runs need of each decision of a run, in rows narrow enough to read by the million.
scores = Table(
    "scores",
    metadata,
    _sequence(),
    Column("at", BigInteger),
    Column("employee_id", Text),
    Column("tag", Integer),
    Column("decision_id", Text),
    Column("probability", Double),
    Column("band", Text),
    Index("scores_by_run", "at", "tag"),
)

# One row for each result in the answer to a request that had an idempotency key.
replies = Table(
    "replies",
    metadata,
    _sequence(),
    Column("at", BigInteger),
    Column("request", Text),
    Column("fingerprint", Text),
    Column("place", Integer),
    Column("is_last", Integer),
    Column("employee_id", Text),
    Column("tag", Integer),
    Column("body", Text),
    Index("replies_by_request", "request", "place", unique=True),
    Index("replies_by_person", "tag"),
    Index("replies_by_time", "at"),
)

ABOUT_PEOPLE = (decisions, overrides, outcomes, scores, replies)

receipts = Table(
    "receipts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", BigInteger, nullable=False),
    Column("key_name", Text, nullable=False),
    Column("decisions", Integer, nullable=False),
    Column("overrides", Integer, nullable=False),
    Column("outcomes", Integer, nullable=False),
    Column("replies", Integer, nullable=False, server_default="0"),
    Column("unfinished_tag", Integer),  # lets a repeat find the receipt of an erasure that failed
)

# Which rows went in an erasure, so that a restore can erase them from an older backup.
erased_rows = Table(
    "erased_rows",
    metadata,
    Column("source", Text, primary_key=True),  # the table's name
    Column("seq", BigInteger, primary_key=True),
    Column("at", BigInteger, primary_key=True),
)

# The backups of which this log is a later state.
backups = Table("backups", metadata, Column("id", Text, primary_key=True))

api_keys = Table(
    "api_keys",
    metadata,
    Column("name", Text, primary_key=True),
    Column("hash", Text, nullable=False),
    Column("scopes", Text, nullable=False),  # separated by spaces
    Column("created_at", BigInteger, nullable=False),
    Column("revoked_at", BigInteger),
)


def tag_of(employee_id: str | None) -> int:
    """What indexes hold in place of an id: 16 bits, which many other ids share."""
    return NO_TAG if employee_id is None else zlib.crc32(employee_id.encode()) & 0xFFFF


def is_about(table: Table, ids: Collection[str]) -> ColumnElement[bool]:
    return table.c.tag.in_(map(tag_of, ids)) & table.c.employee_id.in_(ids)


def now() -> int:
    return time.time_ns() // 1000


def timestamp(at: int) -> str:
    return f"{_EPOCH + timedelta(microseconds=at):%Y-%m-%dT%H:%M:%S.%f}Z"


def day_number(day: date) -> int:
    return day.toordinal() - _EPOCH_ORDINAL


def day_of(number: int) -> date:
    return date.fromordinal(number + _EPOCH_ORDINAL)


def local_day(at: int) -> date:
    return date.fromtimestamp(at / 1e6)
