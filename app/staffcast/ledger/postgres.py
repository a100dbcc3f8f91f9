"""The log in PostgreSQL, shared by any number of replicas.

Nothing here outlasts a transaction, neither a setting nor a prepared statement, so a pooler such
as PgBouncer may hand each transaction to another connection.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import psycopg
from sqlalchemy import URL, Connection, Engine, Insert, Table, create_engine, event
from sqlalchemy.dialects import postgresql as dialect

from staffcast.errors import StaffcastError, UnavailableError
from staffcast.ledger.backend import PATIENCE, Row
from staffcast.ledger.tables import ABOUT_PEOPLE, decisions, metadata, receipts

AFTER_ERASURE = (
    "No query returns the values any more. PostgreSQL's table files keep the old bytes until "
    "`staffcast decisions vacuum`, and its write-ahead log until that is recycled. "
    "Backups are not reached."
)
LONGEST_WAIT = PATIENCE

# Every query has an index made for it. After a burst of rows, stale statistics hide that.
_SETTINGS = f"""SET LOCAL statement_timeout = '{PATIENCE}s';
SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off; SET LOCAL jit = off"""
_MOST_ROWS = 5000  # in one statement, well within its time limit
_TABLES = ", ".join(metadata.tables)
_LONG_JOB_LOCK = int.from_bytes(b"staffcst")

_OLDER_TRANSACTIONS = """SELECT count(*) FROM pg_stat_activity
WHERE pid != pg_backend_pid() AND usesysid IS NOT NULL AND (
  age(backend_xid) >= age(%(began)s::xid)
  OR datname = current_database() AND age(backend_xmin) >= age(%(began)s::xid))"""
# A rewrite records the oldest transaction for whose sake it kept dead rows.
_KEPT_OLDER_ROWS = """SELECT age(relfrozenxid) >= age(%(began)s::xid) FROM pg_class
WHERE oid = %(table)s::regclass"""
_STILL_VISIBLE = (
    "Erased rows are still on disk: PostgreSQL keeps them for an open transaction, such as a "
    "backup, or for a replication slot or standby that lags. Let that end, and vacuum again."
)


class _Connection(psycopg.Connection[Any]):
    """Gives up on a frozen server, which no server-side or TCP timeout would notice."""

    patience: float | None = PATIENCE + 1  # so that the server's clearer timeout comes first

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        try:
            return super().wait(gen, interval, timeout or self.patience)
        except psycopg.OperationalError as error:
            if error.sqlstate is None:
                with suppress(psycopg.Error):  # or a wait for a lock would outlive its client
                    self.cancel_safe(timeout=0.5)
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
    event.listen(engine, "begin", _apply_settings)
    return engine


def begin_writing(connection: Connection) -> None:
    connection.begin()


def begin_long_job(connection: Connection) -> None:
    _lift_time_limit(connection, lock_seconds=60)
    connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_LONG_JOB_LOCK})")


def insert(connection: Connection, table: Table, rows: Sequence[Row]) -> None:
    for start in range(0, len(rows), _MOST_ROWS):
        _copy(_driver(connection), table, rows[start : start + _MOST_ROWS])


def insert_unless_held(table: Table) -> Insert:
    return dialect.insert(table).on_conflict_do_nothing()


def append(driver: psycopg.Connection[Any], rows: Sequence[Row]) -> None:
    if not driver.autocommit:
        driver.autocommit = True
    _copy(driver, decisions, rows)


def begin_snapshot(connection: Connection) -> None:
    connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
    connection.exec_driver_sql(f"LOCK {_TABLES} IN ACCESS SHARE MODE")


def lock_tables(connection: Connection) -> None:
    _lift_time_limit(connection, lock_seconds=PATIENCE / 2)  # scoring queues behind this
    connection.exec_driver_sql(f"LOCK {_TABLES}")


def empty_tables(connection: Connection) -> None:
    connection.exec_driver_sql(f"TRUNCATE {_TABLES}")


def number_from_last_row(connection: Connection) -> None:
    for table in ABOUT_PEOPLE:
        sequence = f"pg_get_serial_sequence('{table.name}', 'seq')"
        # Never backwards: a sequence's change stands even if the transaction fails.
        last = f"greatest(max(seq), nextval({sequence}))"
        connection.exec_driver_sql(f"SELECT setval({sequence}, {last}) FROM {table.name}")


def vacuum(connection: Connection) -> None:
    """CLUSTER rewrites a table as VACUUM FULL does. But it fails where that would only warn, and
    runs in a transaction, which lets its wait for a lock be limited."""
    began = connection.exec_driver_sql("SELECT pg_current_xact_id()::xid::text").scalar()
    connection.commit()
    deadline = time.monotonic() + PATIENCE
    while connection.exec_driver_sql(_OLDER_TRANSACTIONS, {"began": began}).scalar():
        connection.rollback()
        if time.monotonic() > deadline:
            raise UnavailableError(_STILL_VISIBLE)
        time.sleep(0.05)
    for table in (*ABOUT_PEOPLE, receipts):
        _lift_time_limit(connection, lock_seconds=PATIENCE / 2)
        connection.exec_driver_sql(f"CLUSTER {table.name} USING {table.name}_pkey")
        names = {"began": began, "table": table.name}
        if connection.exec_driver_sql(_KEPT_OLDER_ROWS, names).scalar():
            raise UnavailableError(_STILL_VISIBLE)
        connection.commit()


def scrub(connection: Connection) -> None:
    """Nothing quick would help: even a plain VACUUM leaves the old bytes in the free space."""


def cause(error: BaseException) -> str:
    """A statement's error can quote a row, so only its class is given."""
    if isinstance(error, psycopg.errors.InsufficientPrivilege):
        return "this role lacks a privilege. Connect as the role that owns the log's tables"
    if isinstance(error, psycopg.errors.LockNotAvailable):
        return "another session holds a lock on it. Let that end, and try again"
    if getattr(error, "sqlstate", None):
        return f"PostgreSQL reported {type(error).__name__}"
    return str(error).partition("\n")[0]


def _connect(_dialect: object, _record: object, args: Any, options: Any) -> _Connection:
    defaults = {"connect_timeout": PATIENCE, "client_encoding": "UTF8", "prepare_threshold": None}
    driver = _Connection.connect(*args, **(defaults | options))
    encoding = driver.info.parameter_status("server_encoding")
    if encoding != "UTF8":
        driver.close()
        raise StaffcastError(
            f"The PostgreSQL database has the encoding {encoding}, and the decision log needs "
            "UTF8. Make one with `createdb --encoding UTF8 --template template0 NAME`."
        )
    return driver


def _apply_settings(connection: Connection) -> None:
    driver = _driver(connection)
    if not driver.autocommit:
        driver.execute(_SETTINGS)


def _driver(connection: Connection) -> _Connection:
    driver: Any = connection.connection.dbapi_connection
    return driver  # type: ignore[no-any-return]


def _lift_time_limit(connection: Connection, lock_seconds: float) -> None:
    connection.detach()  # so that no request inherits this patience
    _driver(connection).patience = None
    connection.exec_driver_sql(
        f"SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = '{lock_seconds}s'"
    )


def _copy(driver: psycopg.Connection[Any], table: Table, rows: Sequence[Row]) -> None:
    statement, types = _copy_sql(table, len(rows[0]))
    with driver.cursor() as cursor, cursor.copy(statement) as copy:
        copy.set_types(types)
        for row in rows:
            copy.write_row(row)


@cache
def _copy_sql(table: Table, width: int) -> tuple[str, list[str]]:
    columns = list(table.c)[-width:]
    names = ", ".join(column.name for column in columns)
    types = [str(column.type).lower().replace("double", "float8") for column in columns]
    return f"COPY {table.name} ({names}) FROM STDIN (FORMAT BINARY)", types
