"""Copying a log's rows from one database to another, of either kind."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Table, func, select, tuple_

from staffcast.errors import StaffcastError
from staffcast.ledger.database import backend_of
from staffcast.ledger.tables import metadata

_PAGE_ROWS = 5000


def copy_rows(source: Connection, target: Connection) -> None:
    """Into empty tables, within the caller's transactions. Rows keep their numbers."""
    backend = backend_of(target.engine)
    for table in metadata.sorted_tables:
        copied = 0
        for rows in pages(source, table):
            backend.insert(target, table, rows)
            copied += len(rows)
        if target.scalar(select(func.count()).select_from(table)) != copied:
            raise StaffcastError(f"The copy of the table {table.name} is not whole. Try again.")


def pages(connection: Connection, table: Table, *columns: str) -> Iterator[Sequence[Any]]:
    """A whole table in the order of its key. Naming columns gives those and the key."""
    key = list(table.primary_key)
    query = select(*key, *(table.c[name] for name in columns)) if columns else select(table)
    query = following = query.order_by(*key).limit(_PAGE_ROWS)
    while rows := connection.execute(following).all():
        yield rows
        following = query.where(tuple_(*key) > tuple(getattr(rows[-1], c.name) for c in key))
