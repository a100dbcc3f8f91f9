from dataclasses import replace
from unittest.mock import patch

import pytest
from playwright.sync_api import expect

from staffcast.bundle.history import DerivedInput, HistoryRecipe
from staffcast.bundle.store import ModelStore
from staffcast.schema.fields import Number
from tests.support import history
from tests.support.bundles import EXAMPLES, FIELDS, publish
from tests.support.console import WINDOWS
from tests.support.server import KEY, Server

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def watched_page(browser):
    """One tab for a file's tests, and a list of what it must never do."""
    page, faults = browser.new_page(), []

    def check_address(request):
        if not request.url.startswith("http://127.0.0.1:") or KEY in request.url:
            faults.append(request.url)

    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    page.on("request", check_address)
    return page, faults


@pytest.fixture
def page(watched_page):
    page, faults = watched_page
    faults.clear()
    page.unroute_all()
    page.context.set_offline(False)
    page.emulate_media(color_scheme="light")
    page.set_viewport_size(WINDOWS["laptop"])
    yield page
    stored = page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length")
    overflow = page.evaluate("document.documentElement.scrollWidth - innerWidth")
    assert (faults, stored, overflow) == ([], 0, 0)
    assert not any(slip in page.inner_text("main") for slip in ("NaN", "undefined", "[object"))


@pytest.fixture(params=WINDOWS)
def window(request, page):
    """The page, at each size in turn."""
    page.set_viewport_size(WINDOWS[request.param])
    return page


@pytest.fixture(scope="session")
def awkward_server(tmp_path_factory):
    """A demo model with no skill, with a percentage, long headers, and an input from history."""
    satisfaction, _, over_time, department, hire_date = FIELDS["attrition"]
    fields = (
        satisfaction,
        Number(name="pay_rise", header="Pay rise", low=0, high=0.25, percent=True),
        replace(over_time, header="Überstundenausgleichsregelung"),
        replace(department, header="DepartmentAtTheLastReview"),
        hire_date,
    )
    survey = history.table(history.frame("id,day,mark"), numbers=["mark"])
    latest = DerivedInput(
        header="Satisfaction", meaning="The latest mark.", derivation=history.how("value", "mark")
    )
    store = ModelStore(tmp_path_factory.mktemp("awkward") / "models")
    example = EXAMPLES["attrition"] | {"pay_rise": 0.14}
    with patch.dict(FIELDS, attrition=fields), patch.dict(EXAMPLES, attrition=example):
        recipe = HistoryRecipe(tables=(survey,), inputs=(latest,))
        publish(store, "attrition", has_skill=False, demo=True, history=recipe)
    with Server(store.root.parent, store.root) as server:
        yield server
