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

expect.set_options(timeout=8_000)


@pytest.fixture
def page(browser):
    """A page that must raise no script error, break no policy, and leave its key in no address."""
    page = browser.new_page(viewport=WINDOWS["laptop"])
    faults, addresses = [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda request: addresses.append(request.url))
    yield page
    stored = page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length")
    overflow = page.evaluate("document.documentElement.scrollWidth - innerWidth")
    text = page.inner_text("main")
    page.close()
    assert (faults, stored, overflow) == ([], 0, 0)
    assert not any(slip in text for slip in ("NaN", "undefined", "[object"))
    assert all(url.startswith("http://127.0.0.1:") and KEY not in url for url in addresses)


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
