import shutil

import pytest
from hypothesis import settings

from staffcast.bundle.store import ModelStore, demo_store
from tests.support.bundles import publish
from tests.support.server import Server

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def store(tmp_path):
    """A models folder of this test's own, with version 1 of both formula models."""
    return _formula_store(tmp_path)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The formula models behind a key. Shared, so leave its models and its process alone."""
    folder = tmp_path_factory.mktemp("server")
    with Server(folder, _formula_store(folder).root) as server:
        yield server


@pytest.fixture(scope="session")
def demo_server(tmp_path_factory):
    """The demo models behind a key. Shared, so leave its models and its process alone."""
    with Server(tmp_path_factory.mktemp("demo-server"), demo_store().root) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if chromium is None:
        pytest.skip("Chromium is not installed")
    quiet = ["background-networking", "component-update", "sync", "quic"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=[f"--disable-{feature}" for feature in quiet]
        )
        yield browser
        browser.close()


def _formula_store(folder):
    store = ModelStore(folder / "models")
    publish(store, "performance")
    publish(store, "attrition")
    return store
