import pytest

from tests.support.runs import Office


@pytest.fixture
def office(tmp_path, store):
    return Office(tmp_path, store)
