"""Polars reads some column names as patterns. A user's header is only ever a name."""

import io

import openpyxl
import polars as pl
import pytest
from typer.testing import CliRunner

import staffcast
from staffcast.cli import app
from staffcast.service.http.workbooks import XLSX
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
