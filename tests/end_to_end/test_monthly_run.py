"""The commands of docs/monthly-run.md, against a calculation straight from the roster."""

import json
import re
import subprocess
from datetime import date
from pathlib import Path

import polars as pl
import pytest
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

from staffcast.cli import app
from staffcast_training.synthetic_hr.system import FIRST_EXPORT
from tests.support.runs import rows_of

PAGE = Path(__file__).parents[2] / "docs/monthly-run.md"
ONLY_PRINT = r"""set -e; staffcast() { printf '%s\t' "$@"; echo; }"""


def commands():
    """The shell expands them. They then run in this process, which spares a start for each."""
    script = "\n".join([ONLY_PRINT, *re.findall(r"```sh\n(.*?)```", PAGE.read_text(), re.S)])
    printed = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True)
    return [line.split("\t")[:-1] for line in printed.stdout.splitlines()]


def call(arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def year(tmp_path_factory):
    """The folder, and each run's summary."""
    folder, summaries = tmp_path_factory.mktemp("year"), []
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name in ("DATABASE_URL", "MODELS", "RETENTION_DAYS"):
            patch.delenv(f"STAFFCAST_{name}", raising=False)
        for arguments in commands():
            if arguments[0] == "run":
                summaries.append(json.loads(call([*arguments, "--json"])))
            else:
                call(arguments)
    return folder, summaries


def test_thirteen_runs_and_a_retraining_take_only_the_pages_commands(year):
    folder, summaries = year
    assert [run["version"] for run in summaries[-1]["trend"]] == [1] * 13 + [2]
    assert len(list(folder.glob("runs/*/summary.html"))) == 14
    assert "change_by_previous_model" in rows_of(folder / "runs/2026-01-31/Sales.xlsx")[0]


def test_a_steady_workforce_whose_pay_rises_brings_neither_drift_nor_the_advice(year):
    _, summaries = year
    assert {each["drift"]["status"] for each in summaries} == {"steady"}
    assert "retrain" not in {each["recommendation"]["verdict"] for each in summaries}


def test_the_track_record_matches_the_roster(year):
    folder, summaries = year
    listed = [row for path in folder.glob("runs/2024-12-31/*.xlsx") for row in rows_of(path)]
    roster = pl.read_csv(folder / "data/2026-01-31/roster.csv", try_parse_dates=True)
    resigned = roster.filter(
        pl.col("exit_date").is_between(FIRST_EXPORT, date(2025, 12, 31), "right"),
        pl.col("exit_reason").str.starts_with("Resigned"),
    )["employee_id"]
    left = [row["employee_id"] in resigned for row in listed]
    chances = [row["probability"] for row in listed]

    [check] = [c for c in summaries[12]["checks"] if c["months"] == 12]
    assert (check["people"], check["happened"]) == (len(listed), sum(left))
    assert check["expected"] == pytest.approx(sum(chances), abs=0.05)
    assert check["roc_auc"] == pytest.approx(roc_auc_score(left, chances), abs=1e-4)
