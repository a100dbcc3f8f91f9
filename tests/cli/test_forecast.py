import csv
import json

import openpyxl
import pytest
from typer.testing import CliRunner

from staffcast.cli import app
from staffcast.errors import InputError
from tests.support.server import staffcast
from tests.support.staff import as_csv, staff


@pytest.fixture
def run(store, tmp_path):
    def run(command, records, *options):
        file = tmp_path / "staff.csv"
        file.write_bytes(as_csv(records))
        arguments = [*command.split(), str(file), *options, "--models", str(store.root)]
        return CliRunner().invoke(app, arguments, catch_exceptions=False, color=True)

    return run


def test_forecast_prints_a_table_in_which_cells_stay_text(run):
    records = staff(40, rated=True, team="[red]\x1b[2J") + staff(9, rated=True, team="blue")
    records += staff(2, rated=True, team="tiny") + staff(1, rated=True, team="", salary="lots")
    output = run("forecast", records, "--group-by", "Team").stdout
    answer = json.loads(run("forecast", records, "--json").stdout)
    everyone = output.splitlines()[1].split()
    assert everyone[:3] == ["Everyone", "51", f"{answer['overall']['expected_leavers']:.1f}"]
    for part in ("[red] [2J", "Pooled: blue; tiny", "High performers", "12 months", "salary"):
        assert part in output
    assert "\x1b" not in output


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_the_written_table_has_the_printed_figures(run, tmp_path, ending):
    records = staff(30, site="=1+1", people="007") + staff(9, 2, site="North", people="007")
    records += staff(2, 3, site="South", people="008")
    options = ["--group-by", "site", "--group-by", "people", "--sum", "salary"]
    out = tmp_path / f"forecast.{ending}"
    answer = json.loads(run("forecast", records, *options, "--json", "--out", str(out)).stdout)

    if ending == "csv":
        rows = list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))
    else:
        header, *cells = openpyxl.load_workbook(out, data_only=True).active.values
        rows = [dict(zip(header, row, strict=True)) for row in cells]
    assert [row["site"].lstrip("'") for row in rows] == [
        "Everyone",
        "=1+1",
        "Pooled: North / 007; South / 008",
    ]
    assert rows[1]["people (group)"] == "007"
    expected = [answer["overall"], *answer["groups"], answer["withheld"]]
    for row, figures in zip(rows, expected, strict=True):
        assert float(row["expected_leavers"]) == figures["expected_leavers"]
        assert [float(row["sum_low"]), float(row["sum_high"])] == figures["sum"]["interval"]
    printed = run("forecast", records, *options).stdout.splitlines()[1]
    assert f"{answer['overall']['sum']['expected']:,.0f}" in printed


def test_the_staff_file_is_not_written_over(run, tmp_path):
    with pytest.raises(InputError, match="Choose another name"):
        run("forecast", staff(9), "--out", str(tmp_path / "staff.csv"))


def test_tenure_is_counted_on_the_day_asked_for(run):
    dated = run("forecast", staff(9, hire_date="2016-01-01"), "--as-of", "2020-01-01", "--json")
    in_years = json.loads(run("forecast", staff(9, hire_date=4), "--json").stdout)
    assert json.loads(dated.stdout) == in_years | {"as_of": "2020-01-01"}


def test_drift_of_a_file_can_fail_a_scheduled_job(run):
    steady = run("drift attrition", staff(300), "--fail")
    assert (steady.exit_code, "Steady: 300 rows" in steady.stdout) == (0, True)
    shifted = staff(300, department="Legal")
    assert run("drift attrition", shifted, "--fail").exit_code == 3
    assert json.loads(run("drift attrition", shifted, "--json").stdout)["drifted"] == ["department"]


def test_drift_without_a_file_reads_the_log(server):
    server.client.post("/predict/attrition/batch", json={"records": staff(40)})
    arguments = "drift", "attrition", "--json", "--models", server.models
    done = staffcast(*arguments, STAFFCAST_DATABASE_URL=server.database_url)
    assert json.loads(done.stdout) == server.client.get("/models/attrition/drift").json()
    assert json.loads(done.stdout)["rows"] >= 40
