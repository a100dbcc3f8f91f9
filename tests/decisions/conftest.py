from tests.ledger.conftest import log, postgres, sqlite_log, url  # noqa: F401
