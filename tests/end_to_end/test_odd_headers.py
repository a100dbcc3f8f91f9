"""Polars reads some column names as patterns. A user's header is only ever a name."""

import io
import json
from datetime import datetime

import openpyxl
import polars as pl
import pytest
from typer.testing import CliRunner

import staffcast
from staffcast.cli import app
from staffcast.service.http.workbooks import XLSX
from staffcast.tables.reader import read_table
from tests.support.bundles import EXAMPLES

pytestmark = pytest.mark.parametrize("header", ["^a.*$", "^[$", "*"])
TEAMS = ["North"] * 5 + ["South"] * 5


def staff(header):
    return [{header: team} | EXAMPLES["attrition"] for team in TEAMS]


def column_of(workbook, header):
    headers, *rows = openpyxl.load_workbook(workbook).worksheets[0].values
    at = [each.strip() for each in headers].index(header)
    return [row[at] for row in rows]


@pytest.mark.parametrize("ending", ["csv", "parquet", "ndjson"])
def test_a_files_column_is_kept_and_grouped_by(store, tmp_path, header, ending):
    file, out = tmp_path / f"staff.{ending}", tmp_path / "out.xlsx"
    getattr(pl.DataFrame(staff(header)), f"write_{ending}")(file)

    def run(*arguments):
        rest = [str(file), "--out", str(out), "--models", str(store.root)]
        CliRunner().invoke(app, [*arguments, *rest], catch_exceptions=False)
        return column_of(out, header)

    assert run("score", "attrition", "--keep", header) == TEAMS
    assert run("forecast", "--group-by", header) == ["Everyone", "North", "South"]


def test_a_records_key_is_kept_and_grouped_by(server, header):
    def workbook(path, **query):
        body, accept = {"records": staff(header)}, {"Accept": XLSX}
        answer = server.client.post(path, json=body, params=query, headers=accept)
        return column_of(io.BytesIO(answer.raise_for_status().content), header)

    assert workbook("/predict/attrition/batch", keep=header) == TEAMS
    assert workbook("/forecast/attrition", group_by=header) == ["Everyone", "North", "South"]


def test_a_frame_is_scored(store, header):
    predictor = staffcast.load("attrition", store.root)
    assert predictor.predict(pl.DataFrame(staff(header)))["probability"].count() == len(TEAMS)


def test_only_its_own_dates_are_swapped_back(tmp_path, header):
    book = openpyxl.Workbook()
    book.active.append(["Hired", header])
    for day in range(2, 8):
        book.active.append([datetime(2016, 1, 20 + day), datetime(2016, 9, day)])
        book.active.append([datetime(2016, 1, 20 + day), f"04/2{day}/2016"])
    book.save(tmp_path / "staff.xlsx")
    assert read_table(tmp_path / "staff.xlsx").frame.row(0) == ("2016-01-22", "2016-02-09")


def test_the_data_check_reads_it(tmp_path, header):
    rows = range(200)
    table = {header: [TEAMS[n % 10] for n in rows], "Pay": [n * 37 % 101 for n in rows]}
    pl.DataFrame(table | {"left": [n % 3 == 0 for n in rows]}).write_csv(tmp_path / "staff.csv")
    arguments = ["check", "attrition", str(tmp_path / "staff.csv"), "--target", "left", "--json"]
    checked = json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout)
    assert [column["name"].strip() for column in checked["columns"]] == [header, "Pay", "left"]
