import polars as pl
import pytest
from typer.testing import CliRunner

from staffcast.cli import app
from tests.support.bundles import formula
from tests.support.server import staffcast

HEADER = "No;Team;band;Perception;MEMORY;self-control;Confidence\n"


@pytest.fixture
def score(store, tmp_path):
    def run(rows, *options):
        (tmp_path / "in.csv").write_text(HEADER + rows)
        arguments = ["performance", "in.csv", "--out", "out.csv", "--models", store.root]
        return staffcast("score", *arguments, *options, cwd=tmp_path)

    return run


def test_scoring_with_ids_kept_columns_and_reasons(score, tmp_path):
    rows = "007;=A1;B;4;good;2;5\n008;IT;C;9;3;2;5\n"
    result = score(rows, "--id", "no", "--keep", "team", "--keep", "band", "--reasons", 2)
    assert result.returncode == 0
    assert "Scored 1 of 2 rows" in result.stdout
    assert "row 3, perception" in result.stderr
    good, bad = pl.read_csv(tmp_path / "out.csv", infer_schema=False).to_dicts()
    assert list(good) == [
        *("row", "employee_id", "Team", "band (kept)", "probability", "prediction", "band"),
        *("reason_1", "reason_2", "model_version", "warnings", "skipped", "error"),
    ]
    assert (good["employee_id"], good["Team"]) == ("007", "'=A1")
    expected = formula("performance", [[4, 4, 2, 5]])[0]
    assert float(good["probability"]) == pytest.approx(expected, abs=1e-5)
    assert good["reason_1"] != good["reason_2"]
    assert (bad["employee_id"], bad["probability"], bad["reason_1"]) == ("008", None, None)


def test_a_file_with_no_good_row_is_a_failure(score):
    result = score("007;IT;B;9;3;2;5\n")
    assert result.returncode == 1
    assert result.stderr.startswith("staffcast: No row could be scored")


@pytest.mark.parametrize(
    "command",
    [
        ["score", "attrition", "in.csv", "--out", "a.csv", "--out=b.csv"],
        ["keys", "list"] + ["--json"] * 2,
    ],
)
def test_an_option_that_takes_one_value_is_refused_twice(command):
    error = CliRunner().invoke(app, command).exception
    assert "is given 2 times" in str(error)
