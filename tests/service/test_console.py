import csv
import re

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.support.bundles import EXAMPLES
from tests.support.server import KEY
from tests.support.staff import as_csv, staff

MARKUP = "<img src=x onerror=alert(1)><b>Ops</b>"
FORMULA = '=HYPERLINK("x");+1'

expect.set_options(timeout=30_000)


@pytest.fixture
def page(browser):
    """A page that must raise no script error, break no policy, and leave its key in no address."""
    page = browser.new_page()
    faults, addresses = [], []
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda request: addresses.append(request.url))
    yield page
    stored = page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length")
    page.close()
    assert (faults, stored) == ([], 0)
    assert all(url.startswith("http://127.0.0.1:") and KEY not in url for url in addresses)


def sign_in(page, server):
    page.goto(server.url)
    expect(page.get_by_label("API key")).to_be_focused()
    page.keyboard.type(KEY)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Risk of leaving")).to_be_focused()


def tab_to(page, target):
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("node => node === document.activeElement"):
            return
    pytest.fail("Tab never reaches it")


def retype(page, label, text):
    tab_to(page, page.get_by_label(label, exact=True))
    page.keyboard.type(text)  # tabbing in selects what is there


def upload(page, content, name="staff.csv"):
    page.get_by_role("radio", name="A spreadsheet").check()
    page.set_input_files("#file", {"name": name, "mimeType": "text/csv", "buffer": content})


def downloaded(page, name):
    tab_to(page, page.get_by_role("button", name=name))
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def percent(server, **changes):
    answer = server.client.post("/predict/attrition", json=EXAMPLES["attrition"] | changes).json()
    return f"{answer['probability']:.0%}"


def test_a_wrong_key_is_refused_and_a_right_one_can_be_forgotten(page, server):
    page.goto(server.url)
    page.get_by_label("API key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_label("API key")).to_have_accessible_description(re.compile("not accepted"))
    sign_in(page, server)
    expect(page.get_by_text("Demo model")).to_have_count(0)
    page.get_by_role("button", name="Forget key").click()
    expect(page.get_by_label("API key")).to_be_focused()


def test_one_employee_by_keyboard_alone(page, server):
    sign_in(page, server)
    salary, result = page.get_by_label("Salary", exact=True), page.locator("#explanation")
    retype(page, "Salary", "lots\n")
    expect(salary).to_have_accessible_description(re.compile("Expected a number"))
    expect(salary).to_be_focused()

    page.keyboard.press("Control+A")
    page.keyboard.type("$80,000.00\n")
    expect(result.locator(".headline strong")).to_have_text(percent(server, salary=80_000))
    expect(result.locator(".bars li")).to_have_count(5)
    expect(salary).to_have_attribute("aria-invalid", "false")
    widths = [mark.bounding_box()["width"] for mark in result.locator("li .mark:not(.tick)").all()]
    assert widths == sorted(widths, reverse=True)
    assert widths[0] > 50

    retype(page, "Satisfaction", "1.2")
    moved = page.locator("#moved")
    expect(moved).to_contain_text(percent(server, salary=80_000, satisfaction=1.2))
    expect(moved).to_contain_text("outside the range")
    retype(page, "Salary", "lots")
    expect(salary).to_have_attribute("aria-invalid", "true")
    expect(moved).to_be_empty()


def test_a_spreadsheet_by_keyboard_with_cells_that_hold_markup_and_formulas(page, server, tmp_path):
    records = staff(24, team=MARKUP) + staff(9, 2, team="@Blue")
    records = [{"employee_id": f"E{at}", **record} for at, record in enumerate(records)]
    records[0] |= {"employee_id": MARKUP, "satisfaction": 0, "salary": 170_000, "hire_date": 0}
    records[1]["employee_id"], records[2]["salary"] = FORMULA, "lots"
    records = [{"team": record.pop("team"), **record} for record in records]
    (file := tmp_path / "staff.csv").write_bytes(as_csv(records))
    # Listening takes a moment to begin, so it starts long before the key is pressed.
    page.on("filechooser", lambda chooser: chooser.set_files(file))
    sign_in(page, server)
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    tab_to(page, page.locator("#file"))
    page.keyboard.press("Space")

    expect(page.locator("#progress")).to_have_text("staff.csv: 32 scored, and 1 could not be read.")
    expect(page.locator(".ranking tbody th").first).to_have_text(MARKUP)
    expect(page.locator(".chart tbody th").filter(has_text=MARKUP)).to_have_count(1)
    expect(page.locator("main img, main b")).to_have_count(0)
    tab_to(page, page.get_by_role("button", name="Show more"))
    page.keyboard.press("Enter")
    shown = page.locator(".ranking .measure .number").all_inner_texts()
    scores = [int(text.strip("<>%")) for text in shown]
    assert (len(scores), scores) == (32, sorted(scores, reverse=True))

    rows = downloaded(page, "Download scores")
    expected = server.client.post("/predict/attrition", json=records[3]).json()["probability"]
    assert [row["employee_id"] for row in rows[:2]] == [MARKUP, "'=HYPERLINK(\"x\");'+1"]
    assert (len(rows), rows[2]["error"]) == (33, "salary: expected a number")
    assert float(rows[3]["probability"]) == pytest.approx(expected, abs=2e-6)
    groups = {row["group"]: row["people"] for row in downloaded(page, "Download forecast")}
    assert groups == {"Everyone": "32", MARKUP: "23", "'@Blue": "9"}

    page.get_by_label("Group by").select_option("over_time")
    expect(page.locator(".chart thead th").first).to_have_text("Over time")


def test_a_dropped_workbook_is_scored_and_an_unusable_file_says_why(page, server, tmp_path):
    sign_in(page, server)
    upload(page, b"name,team\nA,red\nB,blue\n")
    expect(page.locator("#file-error")).to_contain_text("needs columns that the table lacks")
    pl.DataFrame(staff(12)).write_excel(workbook := tmp_path / "staff.xlsx")
    transfer = page.evaluate_handle(
        """bytes => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "staff.xlsx"));
            return transfer;
        }""",
        list(workbook.read_bytes()),
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": transfer})
    expect(page.locator(".ranking tbody tr")).to_have_count(12)
    expect(page.locator("#chart .headline")).to_contain_text("of 12 people within 12 months")
    expect(page.locator("#file-error")).to_be_empty()


def test_demo_models_are_marked_and_both_forms_fit_a_phone(page, demo_server):
    page.set_viewport_size({"width": 360, "height": 740})
    sign_in(page, demo_server)
    for question, heading in [("Meeting goals", "By group"), ("Risk of leaving", "What goes")]:
        page.get_by_label(question).check()
        page.get_by_role("button", name="Score and explain").click()
        expect(page.locator("#explanation")).to_contain_text(heading)
        expect(page.locator("#model-warnings")).to_contain_text("demo model")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    upload(page, as_csv([demo_server.example("attrition")] * 6))
    expect(page.locator(".ranking, .chart")).to_have_count(2)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
