"""The few things that SQLite and PostgreSQL do differently. Everything else is one code path."""

from collections.abc import Sequence
from typing import Any, Protocol

from sqlalchemy import URL, Connection, Engine, Insert, Table

# Seconds to wait for a lock, a connection or an answer before calling the database unavailable.
PATIENCE = 4

Row = tuple[str | int | float | None, ...]  # with or without its `seq`


class Backend(Protocol):
    """Implemented by the modules sqlite.py and postgres.py."""

    @property
    def AFTER_ERASURE(self) -> str:  # noqa: N802
        """What can still hold an erased value."""

    @property
    def LONGEST_WAIT(self) -> float:  # noqa: N802
        """Seconds for which a write may have to wait its turn."""

    def make_engine(self, url: URL, *, create: bool) -> Engine: ...

    def begin_writing(self, connection: Connection) -> None:
        """Start a transaction that will write, so that it cannot be refused half way."""

    def begin_long_job(self, connection: Connection) -> None:
        """Start a migration, a run or a restore. They take turns, and may take long."""

    def insert(self, connection: Connection, table: Table, rows: Sequence[Row]) -> None:
        """Add many rows within a transaction."""

    def insert_unless_held(self, table: Table) -> Insert:
        """A statement that passes over rows which a unique index already holds."""

    def append(self, driver: Any, rows: Sequence[Row]) -> None:
        """Insert and commit decisions, all or none, in the driver's fastest way."""

    def begin_snapshot(self, connection: Connection) -> None:
        """Start a transaction whose queries all see the same moment."""

    def lock_tables(self, connection: Connection) -> None:
        """Keep every other writer out until a long job ends."""

    def empty_tables(self, connection: Connection) -> None: ...

    def number_from_last_row(self, connection: Connection) -> None:
        """Let new rows follow those that were inserted with their `seq`."""

    def scrub(self, connection: Connection) -> None:
        """Remove the old copies of blanked rows, as far as that is quick."""

    def vacuum(self, connection: Connection) -> None:
        """Rewrite the files with live rows only. Writers wait meanwhile."""

    def cause(self, error: BaseException) -> str:
        """Why a call failed, in words that hold no value and no password."""
