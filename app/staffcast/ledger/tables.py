"""The tables as the code expects them. The migrations create them.

Times are microseconds since the epoch, UTC. In the three tables that describe people, rows are
only ever appended or blanked, and `seq` alone survives blanking: blanking.py says why.
"""

import time
import zlib
from datetime import date, datetime, timedelta

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
)

FORMAT = "1"  # the newest migration
DAY = 86_400_000_000
_EPOCH = datetime(1970, 1, 1)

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
    # A run of rows from one writer, named by a time that is no later than any of theirs. Leading
    # the person index with it keeps inserts on a few pages, however large the log has grown.
    Column("segment", BigInteger),
    Column("tag", Integer),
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
    Column("day", Integer),  # since the epoch
    Column("tag", Integer),
    Index("outcomes_by_person", "tag"),
)

receipts = Table(
    "receipts",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", BigInteger, nullable=False),
    Column("key_name", Text, nullable=False),
    Column("decisions", Integer, nullable=False),
    Column("overrides", Integer, nullable=False),
    Column("outcomes", Integer, nullable=False),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("name", Text, primary_key=True),
    Column("hash", Text, nullable=False),
    Column("scopes", Text, nullable=False),  # separated by spaces
    Column("created_at", BigInteger, nullable=False),
    Column("revoked_at", BigInteger),
)


def tag_of(employee_id: str) -> int:
    """What indexes hold in place of an id: 16 bits, which many other ids share."""
    return zlib.crc32(employee_id.encode()) & 0xFFFF


def is_about(table: Table, employee_id: str) -> ColumnElement[bool]:
    return (table.c.tag == tag_of(employee_id)) & (table.c.employee_id == employee_id)


def now() -> int:
    return time.time_ns() // 1000


def timestamp(at: int) -> str:
    return f"{_EPOCH + timedelta(microseconds=at):%Y-%m-%dT%H:%M:%S.%f}Z"


def day_number(day: date) -> int:
    return (day - _EPOCH.date()).days


def day_of(number: int) -> date:
    return _EPOCH.date() + timedelta(days=number)
