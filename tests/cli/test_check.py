import json
import shlex
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from staffcast.cli import app
from staffcast.errors import InputError
from staffcast_training.synthetic import attrition_table, dated_table, performance_table


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def export(tmp_path):
    path = tmp_path / "export.csv"
    attrition_table(300, seed=0).rename({"office": "[bold]site\x1b[2J"}).write_csv(path)
    return path


def test_json_holds_the_rows_and_each_column_in_order(export):
    result = run("check", "attrition", export, "--target", "left", "--drop", "salary", "--json")
    printed = json.loads(result.stdout)
    assert (list(printed), printed["rows"]) == (["rows", "rows_used", "columns"], 300)
    assert printed["rows_used"] == 300
    assert all(list(column) == ["name", "use", "reason"] for column in printed["columns"])
    assert [c["use"] for c in printed["columns"][:4]] == ["id", "input", "input", "dropped"]
    assert "no horizon" in result.stderr


def test_the_table_shows_headers_as_text(export):
    shown = run("check", "attrition", export, "--target", "left").stdout
    assert "[bold]site [2J" in shown
    assert "Read from the file" in shown


def test_a_refusal_shows_what_was_learned_and_loads_no_training_library(export):
    command = [sys.executable, "-X", "importtime", "-m", "staffcast", "check", "attrition"]
    result = subprocess.run(
        [*command, export, "--target", "team_size"], capture_output=True, text=True
    )
    *imports, message = result.stderr.splitlines()
    assert result.returncode == 1
    assert "protected characteristic (sex)" in result.stdout
    assert message.startswith("staffcast: team_size holds")
    loaded = {line.rpartition("|")[2].strip() for line in imports}
    assert "polars" in loaded
    assert not loaded & {"sklearn", "scipy", "tensorflow", "onnx", "onnxruntime"}


@pytest.mark.parametrize(
    "option", ["--horizon=soon", "--horizon=0m", "--as-of=3/4/24", "--scale=5-1", "--decimal=x"]
)
def test_an_unreadable_option_is_named(export, option):
    with pytest.raises(InputError, match=option.partition("=")[0]):
        run("check", "attrition", export, "--target", "left", option)


def test_each_sample_passes_the_check_with_the_printed_options(tmp_path):
    printed = run("sample", tmp_path / "new folder", "--rows", 600).stdout
    commands = [shlex.split(line) for line in printed.splitlines() if "staffcast train" in line]
    assert len(commands) == 4
    for command in commands[:3]:  # the last learns from history, and is tested with it
        columns = json.loads(run("check", *command[2:], "--json").stdout)["columns"]
        assert "dropped" not in {column["use"] for column in columns}


def test_samples_never_overwrite(tmp_path):
    mine = tmp_path / "synthetic-attrition.csv"
    mine.write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        run("sample", tmp_path)
    assert list(tmp_path.iterdir()) == [mine]
    assert mine.read_text() == "mine"


@pytest.mark.parametrize("make", [performance_table, attrition_table, dated_table])
def test_the_seed_decides_a_sample(make):
    assert make(100, 1).height == 100
    assert make(100, 1).equals(make(100, 1))
    assert not make(100, 1).equals(make(100, 2))
