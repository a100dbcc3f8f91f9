"""Removing rows so that nothing of them stays in a SQLite file.

`secure_delete` zeroes a deleted row. But deleting also rebalances pages, which moves other
people's rows and leaves copies of them that no later erasure can find. Appending never moves a
row and nor does shrinking one, so a row is removed by setting its columns to NULL. Index entries
move all the time, which is why no index holds an id or a value.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypeVar

from sqlalchemy import ColumnElement, Connection, Table, null, select

from staffcast.ledger.tables import decisions, overrides

CHUNK_ROWS = 1000  # per transaction, so that scoring never waits long

Item = TypeVar("Item")


def chunks(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    return (items[start : start + CHUNK_ROWS] for start in range(0, len(items), CHUNK_ROWS))


def blank(connection: Connection, table: Table, which: ColumnElement[bool]) -> int:
    nothing = {column: null() for column in table.c if not column.primary_key}
    return connection.execute(table.update().where(which).values(nothing)).rowcount


def blank_decisions(connection: Connection, ids: Sequence[str]) -> Counter[str]:
    """Blank decisions with their overrides, and count both."""
    return Counter(
        decisions=blank(connection, decisions, decisions.c.id.in_(ids)),
        overrides=blank(connection, overrides, overrides.c.decision_id.in_(ids)),
    )


def drop_blanks(connection: Connection, table: Table) -> int:
    """Delete some blank rows from the table's start, too far from a live row to move one."""
    margin = 1000  # a rebalance spans three pages, which hold fewer blank rows than this
    first = select(table.c.seq, table.c.at).order_by(table.c.seq).limit(margin + 2 * CHUNK_ROWS)
    rows = connection.execute(first).all()
    blanks = next((place for place, row in enumerate(rows) if row.at is not None), len(rows))
    if blanks <= margin:
        return 0
    return connection.execute(
        table.delete().where(table.c.seq < rows[blanks - margin].seq)
    ).rowcount
