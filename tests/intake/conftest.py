import pytest

import staffcast
from staffcast.bundle.reading import Reading
from tests.support.bundles import publish


@pytest.fixture
def model(store):
    """Publishes the attrition formula with other manifest fields, and opens it."""

    def publish_and_load(reading=None, **fields):
        version = publish(store, "attrition", reading=Reading(**reading or {}), **fields)
        return staffcast.load("attrition", store.root, version=version)

    return publish_and_load
