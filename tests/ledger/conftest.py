from contextlib import closing

import pytest

from staffcast.ledger.database import open_database
from staffcast.ledger.decisions import DecisionLog
from tests.ledger.postgres import running_postgres


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def url(request, tmp_path):
    if request.param == "postgres":
        return request.getfixturevalue("postgres").new_database()
    return f"sqlite:///{tmp_path}/data/log.db"


@pytest.fixture
def log(url):
    with closing(DecisionLog(open_database(url))) as log:
        yield log


@pytest.fixture
def sqlite_log(tmp_path):
    with closing(DecisionLog(open_database(f"sqlite:///{tmp_path}/log.db"))) as log:
        yield log
