"""A file of people: its list, its forecast and its downloads."""

import io
import json
import time

import polars as pl
from playwright.sync_api import expect
from xlsxwriter import Workbook

from tests.support.accessibility import serious_faults
from tests.support.console import (
    as_file,
    choose,
    create_key,
    expect_in_sight,
    named_staff,
    press,
    sign_in,
    times_logged,
    upload,
)
from tests.support.libreoffice import cells_shown
from tests.support.server import staffcast, wait_until
from tests.support.staff import as_csv, staff

MARKUP = "<img src=x onerror=alert(1)><b>Ops</b>"
STATUS, ERROR, NAMES = ".upload .status", ".upload > .error", ".people th button"


def everyone_in(records):
    return records[0]["Employee ID"].removesuffix("0") + "%"


def workbook(**sheets):
    with Workbook(content := io.BytesIO()) as book:
        for name, records in sheets.items():
            pl.DataFrame(records).write_excel(book, name)
    return content.getvalue()


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, name)
    assert download.value.suggested_filename.endswith(".xlsx")
    return download.value.path()


def test_a_teams_people_at_risk_are_found_by_name_and_logged_once(window, server):
    records = named_staff(60)
    records[4]["Name"], records[5]["Name"] = "José Núñez", MARKUP
    answers = server.client.post("/predict/attrition/batch?reasons=5", json={"records": staff(60)})
    ranked = sorted(
        zip(answers.json()["results"], records, strict=True),
        key=lambda pair: -pair[0]["probability"],
    )
    sign_in(window, server)
    upload(window, as_csv(records))
    expect_in_sight(window.locator(".people .number").first, f"{ranked[0][0]['probability']:.0%}")
    press(window, "Next")
    expect(window.locator(NAMES)).to_have_text([record["Name"] for _, record in ranked[25:50]])

    press(window, "Columns")
    window.get_by_role("checkbox", name="Site").check()
    for name, value in {"Site": "S1", "Department": "Sales", "Band": "High"}.items():
        window.get_by_role("combobox", name=name).select_option(label=value)
    wanted = [
        (result, record)
        for result, record in ranked
        if (record["Site"], record["department"], result["band"]) == ("S1", "Sales", "high")
    ]
    expect(window.locator(NAMES)).to_have_text([record["Name"] for _, record in wanted])

    window.locator(NAMES).first.press("Enter")
    result, _ = wanted[0]
    expect_in_sight(window.locator("dialog .headline"), f"{result['probability']:.0%}")
    expect(window.locator("dialog li .hint")).to_have_text([r["text"] for r in result["reasons"]])
    window.keyboard.press("Escape")
    expect(window.locator(NAMES).first).to_be_focused()

    for name in ("Site", "Department", "Band"):
        window.get_by_role("combobox", name=name).select_option("")
    for typed, found in {"nunez, jose": "José Núñez", "onerror": MARKUP}.items():
        window.get_by_label("Search").fill(typed)
        expect(window.locator(NAMES)).to_have_text([found])
    expect(window.locator("main img, main b")).to_have_count(0)
    assert times_logged(server, everyone_in(records)) == 60


def test_the_downloads_show_ids_as_sent_in_libreoffice(page, server):
    ids = ["000123", "12345678901234567890", "MAR-01", "+4412", '=HYPERLINK("x");+1', "1E5"]
    records = named_staff(6, team="+44")
    for record, who in zip(records, ids, strict=True):
        record["Employee ID"] = who
    before = times_logged(server, "MAR-01")
    sign_in(page, server)
    upload(page, as_csv(records))
    scores = downloaded(page, "Download all scores")
    choose(page, "Forecast")
    page.get_by_label("Group by").select_option("team")
    (header, *rows), forecast = cells_shown(scores, downloaded(page, "Download forecast"))
    assert header[:5] == ["row", "employee_id", "Name", "department", "probability"]
    assert [row[1:3] for row in rows] == [[r["Employee ID"], r["Name"]] for r in records]
    assert [row[:2] for row in forecast] == [["team", "people"], ["Everyone", "6"], ["+44", "6"]]
    assert times_logged(server, "MAR-01") == before + 1


def test_progress_is_shown_and_cancel_stops_the_work(window, server):
    records = named_staff(1)
    row = ",".join(map(str, list(records[0].values())[1:]))
    pattern = everyone_in(records)
    others = "".join(f"{pattern[:-1]}{at},{row}\n" for at in range(1, 60_000))
    sign_in(window, server)
    with window.expect_request("**/batch?*") as first:
        upload(window, as_csv(records) + others.encode())
    expect_in_sight(window.locator(STATUS), "of 60,000 rows")
    assert "reasons=5" in first.value.url
    press(window, "Cancel")
    expect_in_sight(window.locator(STATUS), "Cancelled")

    def settled_count():
        count = times_logged(server, pattern)
        time.sleep(1)
        return count == times_logged(server, pattern) and count

    assert wait_until(settled_count) < 60_000
    with window.expect_request("**/batch?*") as again:
        press(window, "Score")
    assert again.value.headers["idempotency-key"] == first.value.headers["idempotency-key"]


def test_a_sheet_an_encoding_and_a_horizon_are_offered(window, server):
    sign_in(window, server)
    upload(window, workbook(North=named_staff(6), South=named_staff(9)), "staff.xlsx")
    expect_in_sight(window.locator(ERROR), "several sheets")
    press(window, "Score")
    expect(window.locator(STATUS)).to_have_text("6 people scored.")
    window.get_by_role("combobox", name="Sheet").select_option("South")
    window.get_by_label("Leaving within").select_option("3m")
    expect(window.locator(".people")).to_have_count(0)
    press(window, "Score")
    choose(window, "Forecast")
    expect(window.locator(".forecast .headline")).to_contain_text("of 9 people")
    expect(window.locator(".forecast .headline")).to_contain_text("within 3 months")

    records = [named_staff(1)[0] | {"Name": "山田、太郎"}]
    upload(window, as_csv(records).decode().encode("cp932"))
    expect_in_sight(window.locator(ERROR), "Choose its encoding")
    window.get_by_label("Encoding").select_option(label="Japanese")
    press(window, "Score")
    expect(window.locator(NAMES)).to_have_text(["山田、太郎"])


def test_history_tables_are_asked_for_and_a_long_id_is_not_broken(window, awkward_server):
    who = "3f2504e0-4f89-11d3-9a0c-0305e82c3301"
    record = {"employee_id": who, "pay_rise": "3%", "over_time": "no", "department": "IT"}
    sign_in(window, awkward_server)
    upload(window, as_csv([record | {"hire_date": "2020-01-15"}]))
    expect_in_sight(window.locator(ERROR), "Add these tables: t.")
    survey = f"id,day,mark\n{who},2021-01-31,0.95\n".encode()
    window.get_by_label("Add history tables").set_input_files(as_file(survey, "survey.csv"))
    expect(window.get_by_role("button", name="Remove survey.csv")).to_be_visible()
    press(window, "Score")
    expect_in_sight(window.locator(".people .number"), "%")
    expect_in_sight(window.locator(".results .badge").last, "No better than chance")
    assert window.locator(NAMES).bounding_box()["height"] < 30
    window.locator(NAMES).click()
    expect(window.locator("dialog")).to_contain_text("Satisfaction (0.95)")


def test_rows_without_a_score_have_their_real_number_id_and_reason(window, server):
    records = named_staff(6, exit_date="")
    records[1]["exit_date"], records[4]["salary"] = "2020-01-31", "lots"
    sign_in(window, server)
    upload(window, b"Staff list\n\n" + as_csv(records))
    summary = "4 people scored, 1 row passed over, 1 could not be read."
    expect(window.locator(STATUS)).to_have_text(summary)
    choose(window, "Not scored (2)")
    expect(window.locator(".unscored tbody tr")).to_have_text(
        [
            f"8Person 4{records[4]['Employee ID']}Salary: expected a number.",
            f"5Person 1{records[1]['Employee ID']}Already left: the exit date has passed.",
        ]
    )


def test_a_reviewers_override_stands_beside_a_later_score(page, server):
    records = named_staff(2)
    earlier = server.client.post("/predict/attrition", json=records[0]).json()["prediction_id"]
    ruling = {"band": "low", "reason": "The record was out of date."}
    server.client.post(f"/decisions/{earlier}/override", json=ruling).raise_for_status()
    wait_until(lambda: "override" in server.client.post("/predict/attrition", json=records[0]).text)
    sign_in(page, server)
    upload(page, as_csv(records))
    page.locator(".people tr", has_text="Overridden by a reviewer").click()
    expect(page.locator("dialog h2")).to_have_text("Person 0")
    expect_in_sight(page.locator("dialog .notice"), "the band is low")
    press(page, "Close")
    sheet = pl.read_excel(downloaded(page, "Download all scores").read_bytes())
    assert sheet["override"].str.head(3).to_list() == ["low", None]


def test_an_unusable_file_says_why_in_sight_until_a_good_one_is_dropped(window, server):
    sign_in(window, server)
    header = as_csv(staff(1)).splitlines()[0]
    for content, why in {b"name,team\nA,red\n": "the table lacks", header: "has no rows"}.items():
        upload(window, content)
        expect_in_sight(window.locator(ERROR), why)
        expect(window.get_by_role("button", name="Download")).to_have_count(0)
    transfer = window.evaluate_handle(
        """bytes => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "staff.xlsx"));
            return transfer;
        }""",
        list(workbook(Staff=staff(12))),
    )
    window.dispatch_event("footer", "drop", {"dataTransfer": transfer})
    expect(window.locator(NAMES)).to_have_count(12)
    expect(window.locator(ERROR)).to_be_empty()


def test_the_chart_is_that_of_group_by_even_after_the_file_is_saved_again(window, server, tmp_path):
    records = named_staff(40, rated=True)
    (file := tmp_path / "staff.csv").write_bytes(as_csv(records))
    sign_in(window, server)
    choose(window, "A spreadsheet")
    window.set_input_files("input[type=file]", file)
    expect(window.locator(STATUS)).to_have_text("40 people scored.")
    file.write_bytes(as_csv(records[:10]))
    choose(window, "Forecast")
    grouping, error = window.locator(".chart thead th").first, window.locator(".results .error")
    expect(grouping).to_have_text("Department")

    window.context.set_offline(True)
    window.get_by_label("Group by").select_option("Site")
    expect_in_sight(error, "could not be reached")
    expect(window.locator(".chart")).to_have_count(0)
    window.context.set_offline(False)
    press(window, "Try again")
    expect(grouping).to_have_text("Site")
    expect(window.locator(".forecast .headline")).to_contain_text("of 40 people")
    expect(error).to_be_empty()

    choose(window, "Meeting goals")
    expect(window.locator(STATUS)).to_have_text("Ready to score.")
    assert times_logged(server, everyone_in(records)) == 40
    press(window, "Score")
    expect(window.locator(".tally")).to_have_text("40 people")
    choose(window, "Risk of leaving")
    expect(grouping).to_have_text("Site")


def test_a_forecast_only_key_gets_the_latest_run_and_no_form(
    page, awkward_server, server, tmp_path
):
    key, _ = create_key(awkward_server, "forecast")
    sign_in(page, awkward_server, key)
    expect_in_sight(page.locator("#workspace .error"), "No forecast is stored yet")

    (file := tmp_path / "staff.csv").write_bytes(as_csv(named_staff(40)))
    options = "--group-by", "Site", "--out", tmp_path / "run", "--models", server.models
    log = awkward_server.database_url
    done = staffcast("run", "attrition", file, *options, STAFFCAST_DATABASE_URL=log)
    assert done.returncode == 0, done.stderr
    press(page, "Try again")
    expect_in_sight(page.locator(".forecast .headline"), "of 40 people")
    expect(page.locator(".chart tbody th")).to_have_count(3)
    expect(page.locator("#workspace input")).to_have_count(0)
    assert downloaded(page, "Download forecast").read_bytes().startswith(b"PK")


def test_a_list_of_100_000_draws_one_page_and_searches_them_all(page, server):
    def multiply(route):
        result = {"band": "low", "reasons": [], "warnings": []}
        lines = (
            json.dumps(result | {"prediction_id": who, "employee_id": who, "probability": at / 1e5})
            for at in range(100_000)
            for who in [f"E{at:06}"]
        )
        route.fulfill(body="\n".join(lines) + "\n")

    sign_in(page, server)
    page.route("**/batch?*", multiply)  # really scoring so many would only test the service
    upload(page, as_csv(named_staff(1)))
    expect(page.locator(".tally")).to_have_text("100,000 people")
    assert page.locator("main *").count() < 1000
    page.get_by_label("Search").fill("e00004")
    expect(page.locator(NAMES)).to_have_text([f"E00004{at}" for at in range(9, -1, -1)])


def test_axe_finds_nothing_serious_in_any_page_of_the_results(page, server):
    records = named_staff(8)
    records[0]["salary"], records[1]["satisfaction"] = "lots", None
    sign_in(page, server)
    upload(page, as_csv(records))
    press(page, "Columns")
    page.get_by_text("More options").click()
    assert serious_faults(page) == []
    page.locator(NAMES).first.click()
    assert serious_faults(page) == []
    press(page, "Close")
    for name, table in {"Forecast": ".chart", "Not scored": ".unscored"}.items():
        choose(page, name)
        expect(page.locator(table)).to_be_visible()
        assert serious_faults(page) == []
