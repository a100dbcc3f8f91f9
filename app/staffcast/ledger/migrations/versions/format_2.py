"""Runs, replies to repeated requests, exit reasons, and what a restore needs to know.

It only adds tables and empty columns, so it is quick on a log of any size and moves no row.
"""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, Text

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("decisions", Column("as_of", Integer))
    op.add_column("outcomes", Column("cells", Text))
    op.add_column("outcomes", Column("resigned", Boolean))
    op.add_column("outcomes", Column("presumed", Boolean))
    op.add_column("receipts", Column("replies", Integer, nullable=False, server_default="0"))
    op.add_column("receipts", Column("unfinished_tag", Integer))
    _create_runs()
    _create_replies()
    op.create_table(
        "erased_rows",
        Column("source", Text, primary_key=True),
        Column("seq", BigInteger, primary_key=True),
        Column("at", BigInteger, primary_key=True),
    )
    op.create_table("backups", Column("id", Text, primary_key=True))
    if op.get_bind().dialect.name == "postgresql":
        # ANALYZE would copy sampled values into pg_statistic, where no erasure reaches.
        for table, columns in {
            "outcomes": ["cells"],
            "receipts": ["unfinished_tag"],
            "replies": ["employee_id", "body"],
            "scores": ["employee_id", "probability"],
        }.items():
            for column in columns:
                op.execute(f"ALTER TABLE {table} ALTER COLUMN {column} SET STATISTICS 0")


def _create_runs() -> None:
    op.create_table(
        "runs",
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
    op.create_table(
        "scores",
        _sequence(),
        Column("at", BigInteger),
        Column("employee_id", Text),
        Column("tag", Integer),
        Column("decision_id", Text),
        Column("probability", Double),
        Column("band", Text),
    )
    op.create_index("scores_by_run", "scores", ["at", "tag"])


def _create_replies() -> None:
    op.create_table(
        "replies",
        _sequence(),
        Column("at", BigInteger),
        Column("request", Text),
        Column("fingerprint", Text),
        Column("place", Integer),
        Column("is_last", Integer),
        Column("employee_id", Text),
        Column("tag", Integer),
        Column("body", Text),
    )
    op.create_index("replies_by_request", "replies", ["request", "place"], unique=True)
    op.create_index("replies_by_person", "replies", ["tag"])
    op.create_index("replies_by_time", "replies", ["at"])


def _sequence() -> Column[int]:
    return Column("seq", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)
