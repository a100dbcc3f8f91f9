"""Kept columns, workbooks, and reading a file without scoring it."""

import io
import secrets
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from xlsxwriter import Workbook

from staffcast.service.http.workbooks import XLSX
from tests.support.bundles import EXAMPLES
from tests.support.server import staffcast
from tests.support.staff import as_csv, staff

BATCH, INSPECT = "/predict/attrition/batch", "/inspect/attrition"


def people(count):
    mark = secrets.token_hex(4)
    return [
        {"employee_id": f"{mark}-{at}", "Full name": f"Zenobia {at}", "band": "B", **record}
        for at, record in enumerate(staff(count))
    ]


def send(server, path, records, headers=None, **query):
    return server.client.post(path, content=as_csv(records), params=query, headers=headers)


def logged(server, record):
    answer = server.client.get(f"/employees/{record['employee_id']}")
    return len(answer.json().get("decisions", []))


def rows_of(workbook):
    return list(openpyxl.load_workbook(workbook).active.values)


def test_kept_columns_are_echoed_and_never_stored_even_for_a_repeat(server):
    records, once = people(1003), {"Idempotency-Key": secrets.token_hex()}
    records[1]["salary"] = "lots"
    first = send(server, BATCH, records, once, keep="full_name").json()["results"]
    assert [each["kept"] for each in first] == [{"Full name": r["Full name"]} for r in records]

    server.client.delete(f"/employees/{records[0]['employee_id']}")
    erased, *again = send(server, BATCH, records, once, keep="department").json()["results"]
    assert "kept" not in erased
    assert [each["kept"] for each in again] == [
        {"department": r["department"]} for r in records[1:]
    ]
    assert again[-1]["prediction_id"] == first[-1]["prediction_id"]
    held = Path(server.database_url.removeprefix("sqlite:///")).parent
    assert not any(b"Zenobia" in file.read_bytes() for file in held.iterdir() if file.is_file())


def test_an_unknown_column_to_keep_is_refused_before_anyone_is_logged(server):
    records = people(2)
    assert send(server, BATCH, records, keep="Nickname").status_code == 422
    assert logged(server, records[0]) == 0


def test_the_workbook_is_that_of_score_and_logs_nothing_twice(server, tmp_path):
    records, once = people(8), {"Idempotency-Key": secrets.token_hex()}
    results = send(server, BATCH, records, once, reasons=2).json()["results"]
    answer = send(
        server, BATCH, records, once | {"Accept": XLSX}, reasons=2, keep=["Full name", "band"]
    )
    downloaded = rows_of(io.BytesIO(answer.content))
    assert [row[-1] for row in downloaded[1:]] == [each["prediction_id"] for each in results]
    assert logged(server, records[0]) == 1

    (file := tmp_path / "staff.csv").write_bytes(as_csv(records))
    options = "--reasons", 2, "--keep", "Full name", "--keep", "band", "--models", server.models
    staffcast("score", "attrition", file, "--out", tmp_path / "scores.xlsx", *options)
    assert [row[:-1] for row in downloaded] == rows_of(tmp_path / "scores.xlsx")


def test_records_of_any_type_fit_a_workbook(server):
    records = [EXAMPLES["attrition"] | {"employee_id": who, "Code": who} for who in (7, "x", None)]
    answer = server.client.post(
        BATCH, json={"records": records}, params={"keep": "Code"}, headers={"Accept": XLSX}
    )
    cells = [row[1:3] for row in rows_of(io.BytesIO(answer.content))]
    assert cells == [("employee_id", "Code"), ("7", "7"), ("x", "x"), (None, None)]


def test_a_forecast_comes_as_a_workbook(server):
    answer = send(server, "/forecast/attrition", people(8), {"Accept": XLSX})
    assert rows_of(io.BytesIO(answer.content))[1][:2] == ("Everyone", 8)


def test_inspecting_describes_a_file_and_logs_nobody(server):
    records = people(4)
    records[2]["salary"] = "lots"
    found = send(server, INSPECT, records, keep="Full name").json()
    assert (found["rows"], found["people"], found["skipped"]["rows"]) == (4, 3, 1)
    holds = {each["name"]: each["holds"] for each in found["columns"] if each["holds"]}
    assert holds == {"employee_id": "id", "Full name": "name", "department": "team"}
    assert found["kept"] == {"Full name": [record["Full name"] for record in records]}
    assert logged(server, records[0]) == 0


@pytest.mark.parametrize("path", [INSPECT, BATCH])
def test_a_problem_offers_the_choices_that_would_settle_it(server, path):
    with Workbook(content := io.BytesIO()) as book:
        for name in ("North", "South, East"):
            pl.DataFrame(staff(3)).write_excel(book, name)
    choice = server.client.post(path, content=content.getvalue()).json()["choice"]
    assert choice == {"parameter": "sheet", "options": ["North", "South, East"]}
    chosen = server.client.post(path, content=content.getvalue(), params={"sheet": "South, East"})
    assert chosen.status_code == 200

    japanese = as_csv(staff(3, note="営業、東京")).decode().encode("cp932")
    choice = server.client.post(path, content=japanese).json()["choice"]
    assert (choice["parameter"], "cp932" in choice["options"]) == ("encoding", True)


def test_a_scenario_is_explained_as_its_record_would_be(server):
    record, changes = EXAMPLES["performance"], {"memory": 1}
    path, body = "/what-if/performance?explain=true", {"record": record, "scenarios": [changes]}
    [scenario] = server.client.post(path, json=body).json()["scenarios"]
    alone = server.client.post("/explain/performance", json=record | changes).json()
    assert (scenario["factors"], scenario["groups"]) == (alone["factors"], alone["groups"])
    assert server.client.post(path, json=body | {"scenarios": [changes] * 11}).status_code == 422
