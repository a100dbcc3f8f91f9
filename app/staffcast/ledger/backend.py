"""The few things that SQLite and PostgreSQL do differently. Everything else is one code path."""

from collections.abc import Sequence
from typing import Any, Protocol

from sqlalchemy import URL, Connection, Engine

# Seconds to wait for a lock, a connection or an answer before calling the database unavailable.
PATIENCE = 4

Row = tuple[str | int | None, ...]  # a row of `decisions`, without `seq`


class Backend(Protocol):
    """Implemented by the modules sqlite.py and postgres.py."""

    @property
    def AFTER_ERASURE(self) -> str:  # noqa: N802
        """What can still hold an erased value."""

    def make_engine(self, url: URL, *, create: bool) -> Engine: ...

    def lock_schema(self, connection: Connection) -> None:
        """Keep other migrations out until the transaction ends."""

    def append(self, driver: Any, rows: Sequence[Row]) -> None:
        """Insert and commit decisions, all or none, in the driver's fastest way."""

    def scrub(self, connection: Connection) -> None:
        """Remove the old copies of blanked rows, as far as that is quick."""

    def vacuum(self, connection: Connection) -> None:
        """Rewrite the files with live rows only. Writers wait meanwhile."""

    def cause(self, error: BaseException) -> str:
        """Why a call failed, in words that hold no value and no password."""
