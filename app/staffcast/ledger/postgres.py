"""The log in PostgreSQL, shared by any number of replicas."""

from collections.abc import Sequence
from typing import Any

import psycopg
from sqlalchemy import URL, Connection, Engine, create_engine, event

from staffcast.ledger.backend import PATIENCE, Row
from staffcast.ledger.tables import decisions

AFTER_ERASURE = (
    "No query returns the values any more. PostgreSQL's table files keep the old bytes until "
    "`staffcast decisions vacuum`, and its write-ahead log until that is recycled. "
    "Backups are not reached."
)

_COLUMNS = list(decisions.c)[1:]
_COPY = (
    f"COPY decisions ({', '.join(column.name for column in _COLUMNS)}) FROM STDIN (FORMAT BINARY)"
)
_TYPES = [str(column.type).lower() for column in _COLUMNS]
# Every query has an index made for it. After a burst of rows, stale statistics hide that.
_SESSION = f"""SET statement_timeout = '{PATIENCE}s';
SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off"""
_SCHEMA_LOCK = int.from_bytes(b"staffcst")


class _Connection(psycopg.Connection[Any]):
    """Gives up on a frozen server, which no server-side or TCP timeout would notice."""

    patience: float | None = PATIENCE + 1  # so that the server's clearer timeout comes first

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        try:
            return super().wait(gen, interval, timeout or self.patience)
        except psycopg.OperationalError as error:
            if error.sqlstate is None:
                self.close()
            raise


def make_engine(url: URL, *, create: bool) -> Engine:
    engine = create_engine(
        url.set(drivername="postgresql+psycopg"),
        hide_parameters=True,
        pool_timeout=PATIENCE,
        pool_pre_ping=True,
    )
    event.listen(engine, "do_connect", _connect)
    return engine


def lock_schema(connection: Connection) -> None:
    _take_all_the_time_needed(connection)
    connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_SCHEMA_LOCK})")


def append(driver: psycopg.Connection[Any], rows: Sequence[Row]) -> None:
    if not driver.autocommit:
        driver.autocommit = True
    with driver.cursor() as cursor, cursor.copy(_COPY) as copy:
        copy.set_types(_TYPES)
        for row in rows:
            copy.write_row(row)


def scrub(connection: Connection) -> None:
    """Nothing quick would help: even a plain VACUUM leaves the old bytes in the free space."""


def vacuum(connection: Connection) -> None:
    connection.execution_options(isolation_level="AUTOCOMMIT")
    _take_all_the_time_needed(connection)
    connection.exec_driver_sql("VACUUM FULL decisions, overrides, outcomes")


def cause(error: BaseException) -> str:
    """A statement's error can quote a row, so only its class is given."""
    if getattr(error, "sqlstate", None):
        return f"PostgreSQL reported {type(error).__name__}"
    return str(error).partition("\n")[0]


def _connect(_dialect: object, _record: object, args: Any, options: Any) -> _Connection:
    driver = _Connection.connect(*args, **{"connect_timeout": PATIENCE, **options})
    driver.execute(_SESSION)
    driver.commit()
    return driver


def _take_all_the_time_needed(connection: Connection) -> None:
    driver: Any = connection.connection.driver_connection
    connection.detach()  # so that no request inherits this patience
    connection.exec_driver_sql("SET statement_timeout = 0")
    driver.patience = None
