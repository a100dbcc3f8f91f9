import pytest

import staffcast
from staffcast.bundle.reading import Reading
from tests.support.bundles import publish


@pytest.fixture
def model(store):
    """Publishes a task's formula with other manifest fields, and opens it."""

    def publish_and_load(reading=None, task="attrition", **fields):
        version = publish(store, task, reading=Reading(**reading or {}), **fields)
        return staffcast.load(task, store.root, version=version)

    return publish_and_load
