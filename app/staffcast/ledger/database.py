"""Opening the database, bringing it up to date, and turning its failures into plain errors."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, exc, inspect, make_url

from staffcast.errors import InputError, StaffcastError, UnavailableError
from staffcast.ledger import sqlite
from staffcast.ledger.backend import Backend
from staffcast.ledger.tables import FORMAT

# Not Alembic's usual name, which another program in the same database may be using.
VERSION_TABLE = "staffcast_format"


def default_url() -> str:
    return os.environ.get("STAFFCAST_DATABASE_URL") or "sqlite:///data/staffcast.db"


def parse_url(url: str | URL) -> URL:
    try:
        address = make_url(url)
    except (exc.ArgumentError, ValueError):
        raise _bad_url() from None
    if "@" in (address.host or ""):  # the rest of a password, which errors would go on to quote
        raise _bad_url()
    return address


def open_database(url: str | URL, *, create: bool = True) -> Engine:
    """A migrated database. Safe when several processes start at once."""
    address = parse_url(url)
    engine = _backend(address.get_backend_name()).make_engine(address, create=create)
    try:
        with transaction(engine) as connection:
            if _format_of(connection) != FORMAT:
                _migrate(connection)
    except UnavailableError as error:
        engine.dispose()
        where = address.set(query={}).render_as_string(hide_password=True)
        raise UnavailableError(f"{error} Check {where} (STAFFCAST_DATABASE_URL).") from None
    except StaffcastError:
        engine.dispose()
        raise
    return engine


def backend_of(engine: Engine) -> Backend:
    return _backend(engine.dialect.name)


@contextmanager
def transaction(engine: Engine) -> Iterator[Connection]:
    """A pooled connection, committed on the way out. Any failure is an UnavailableError."""
    try:
        with engine.connect() as connection:
            yield connection
            connection.commit()
    except failures(engine) as error:
        raise unavailable(engine, error) from None


def failures(engine: Engine) -> tuple[type[Exception], ...]:
    return exc.DBAPIError, exc.TimeoutError, engine.dialect.loaded_dbapi.Error


def unavailable(engine: Engine, error: Exception) -> UnavailableError:
    if isinstance(error, exc.TimeoutError):
        cause = "every connection is busy"
    else:
        cause = backend_of(engine).cause(getattr(error, "orig", error))
    return UnavailableError(f"The decision log is unavailable: {cause.rstrip('.')}.")


def _backend(name: str) -> Backend:
    if name == "sqlite":
        return sqlite
    if name not in ("postgresql", "postgres"):
        raise _bad_url()
    try:
        from staffcast.ledger import postgres
    except ImportError:
        raise StaffcastError(
            'PostgreSQL needs its driver. In a clone, run `pip install ".[postgres]"`.'
        ) from None
    return postgres


def _format_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    found = connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar()
    if found is not None and int(found) > int(FORMAT):
        raise StaffcastError(
            f"The decision log has format {found}, from a newer Staffcast. "
            f"This release reads up to format {FORMAT}. Upgrade to open it."
        )
    return found


def _migrate(connection: Connection) -> None:
    from alembic import command  # slow to import, and seldom needed
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
    folder = Path(__file__).with_name("migrations")
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    backend_of(connection.engine).begin_long_job(connection)
    command.upgrade(config, FORMAT)


def _bad_url() -> InputError:
    return InputError(
        "STAFFCAST_DATABASE_URL must be sqlite:///PATH or postgresql://USER:PASSWORD@HOST/NAME. "
        "Percent-encode any @, : or / in the password."
    )
