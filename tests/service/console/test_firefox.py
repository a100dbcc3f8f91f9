"""The main paths in Firefox. Playwright drives only its own build, so Selenium drives this one."""

import shutil

import openpyxl
import pytest
from selenium import webdriver
from selenium.common import StaleElementReferenceException
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.bundles import EXAMPLES
from tests.support.console import CAN_BE_SEEN, WINDOWS, named_staff, times_logged
from tests.support.server import KEY, wait_until
from tests.support.staff import as_csv


class Tab:
    def __init__(self, driver, downloads):
        self.driver, self.downloads = driver, downloads
        self._wait = WebDriverWait(driver, 60, 0.05, [StaleElementReferenceException])

    def showing(self, selector, text=""):
        """The first such element that shows the text, once there is one."""

        def found(driver):
            nodes = driver.find_elements("css selector", selector)
            return next((node for node in nodes if node.is_displayed() and text in node.text), None)

        return self._wait.until(found, f"no {selector} shows {text}")

    def field(self, label):
        return self.driver.find_element("id", self.showing("label", label).get_attribute("for"))

    def click(self, selector, text):
        self.showing(selector, text).click()

    def can_see(self, selector, text):
        node = self.showing(selector, text)
        return self.driver.execute_script(f"return ({CAN_BE_SEEN})(arguments[0])", node)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program, driver = shutil.which("firefox-esr"), shutil.which("geckodriver")
    if not (program and driver):
        pytest.skip("firefox-esr and geckodriver are not both installed")
    downloads = tmp_path_factory.mktemp("downloads")
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    options.add_argument("-headless")
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "network.dns.disabled": True,  # with no proxy either, it can reach only loopback
        "network.proxy.type": 0,
    }
    for name, value in preferences.items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        yield Tab(browser, downloads)


@pytest.fixture(params=WINDOWS)
def tab(request, firefox, server):
    driver, size = firefox.driver, WINDOWS[request.param]
    driver.get(server.url)
    driver.browsing_context.set_viewport(context=driver.current_window_handle, viewport=size)
    firefox.field("API key").send_keys(KEY + webdriver.Keys.ENTER)
    yield firefox
    widths = driver.execute_script("return [innerWidth, document.documentElement.scrollWidth]")
    assert max(widths) == size["width"]


def test_one_employee(tab, server):
    def percent(**changes):
        answer = server.client.post("/predict/attrition", json=EXAMPLES["attrition"] | changes)
        return f"{answer.json()['probability']:.0%}"

    tab.click("button", "Score and explain")
    assert tab.can_see(".result .headline", percent())
    Select(tab.field("Over Time")).select_by_value("no")
    tab.showing(".result .headline", percent(over_time=False))
    assert tab.can_see(".echo strong", percent(over_time=False))
    tab.field("Salary").send_keys("lots")
    assert tab.can_see(".actions .error", "Salary: expected a number.")
    assert "%" not in tab.showing(".result").text


def test_a_spreadsheet(tab, server, tmp_path):
    def upload(name, content):
        (tmp_path / name).write_bytes(content)
        tab.driver.find_element("css selector", "[type=file]").send_keys(str(tmp_path / name))

    records = named_staff(30)
    tab.click("label", "A spreadsheet")
    upload("empty.csv", as_csv(records).splitlines()[0])
    assert tab.can_see(".upload .error", "has no rows")
    upload("staff.csv", as_csv(records))
    assert tab.can_see(".people .number", "%")

    tab.field("Search").send_keys("person 27")
    tab.click(".people button", "Person 27")
    assert tab.can_see("dialog .headline", "%")
    tab.click("button", "Close")

    tab.click("button", "Download all scores")
    saved = tab.downloads / "attrition-scores.xlsx"
    wait_until(lambda: saved.exists() and saved.stat().st_size)
    _, *rows = openpyxl.load_workbook(saved).active.values
    saved.unlink()
    assert [row[1] for row in rows] == [record["Employee ID"] for record in records]
    assert times_logged(server, records[-1]["Employee ID"]) == 1
    tab.click("label", "Forecast")
    tab.showing(".chart th", "Sales")
