"""The first format. A released migration never changes: add another, and raise tables.FORMAT."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Integer, Text

revision = "1"
down_revision = None


def upgrade() -> None:
    sequence = BigInteger().with_variant(Integer, "sqlite")
    op.create_table(
        "decisions",
        Column("seq", sequence, primary_key=True),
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
        Column("segment", BigInteger),
        Column("tag", Integer),
    )
    op.create_index("decisions_by_id", "decisions", ["id"], unique=True)
    op.create_index("decisions_by_person", "decisions", ["segment", "tag"])
    op.create_index("decisions_by_model", "decisions", ["task", "version", "seq"])
    op.create_table(
        "overrides",
        Column("seq", sequence, primary_key=True),
        Column("decision_id", Text),
        Column("at", BigInteger),
        Column("key_name", Text),
        Column("reviewer", Text),
        Column("prediction", Boolean),
        Column("band", Text),
        Column("reason", Text),
    )
    op.create_index("overrides_by_decision", "overrides", ["decision_id"])
    op.create_table(
        "outcomes",
        Column("seq", sequence, primary_key=True),
        Column("at", BigInteger),
        Column("key_name", Text),
        Column("task", Text),
        Column("employee_id", Text),
        Column("outcome", Boolean),
        Column("day", Integer),
        Column("tag", Integer),
    )
    op.create_index("outcomes_by_person", "outcomes", ["tag"])
    op.create_table(
        "receipts",
        Column("id", Text, primary_key=True),
        Column("at", BigInteger, nullable=False),
        Column("key_name", Text, nullable=False),
        Column("decisions", Integer, nullable=False),
        Column("overrides", Integer, nullable=False),
        Column("outcomes", Integer, nullable=False),
    )
    op.create_table(
        "api_keys",
        Column("name", Text, primary_key=True),
        Column("hash", Text, nullable=False),
        Column("scopes", Text, nullable=False),
        Column("created_at", BigInteger, nullable=False),
        Column("revoked_at", BigInteger),
    )
    if op.get_bind().dialect.name == "postgresql":
        # ANALYZE would copy sampled values into pg_statistic, where no erasure reaches.
        for table, columns in {
            "decisions": ["employee_id", "inputs", "answer"],
            "overrides": ["reviewer", "reason"],
            "outcomes": ["employee_id"],
        }.items():
            for column in columns:
                op.execute(f"ALTER TABLE {table} ALTER COLUMN {column} SET STATISTICS 0")
