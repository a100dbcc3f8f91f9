import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

from staffcast.cli import app
from staffcast.errors import InputError
from tests.support.bundles import formula

RATINGS = ["Perception", "Memory", "Self control", "Confidence"]
MARKUP = "[red]X\x1b[2J"


@pytest.fixture
def staff():
    """Women are rated lower on perception, which the formula rewards."""
    random = np.random.default_rng(0)
    sex = np.resize(["F", "M"], 600)
    levels = random.integers(1, 6, (600, 4))
    levels[:, 0] = random.integers(1, 4, 600) + 2 * (sex == "M")
    met = random.random(600) < formula("performance", levels)
    return pl.DataFrame(levels, RATINGS).with_columns(
        Sex=sex,
        Race=np.array([*np.resize(["A", "A", "B", "B"], 590), *[MARKUP] * 5, "Rare", *[""] * 4]),
        Result=np.where(met, "Met", "Missed"),
        Badge=np.char.add("B", np.arange(600).astype(str)),
    )


@pytest.fixture
def audit(store, tmp_path):
    def run(frame, *options):
        frame.write_csv(tmp_path / "staff.csv")
        arguments = ["audit", "performance", tmp_path / "staff.csv", "--models", store.root]
        result = CliRunner().invoke(app, [*map(str, arguments), *options], catch_exceptions=False)
        assert result.exit_code == 0
        return json.loads(result.stdout) if "--json" in options else result.stdout

    return run


def test_the_tables_follow_the_models_own_answers(audit, staff):
    outcome = ["--target", "result", "--positive", "met"]
    result = audit(staff, "--group", "sex", "--group", "race", *outcome, "--json")

    by_sex, by_race, both = result["tables"]
    women, is_woman = by_sex["groups"][0], (staff["Sex"] == "F").to_numpy()
    yes = formula("performance", staff[RATINGS].to_numpy()) > 0.5 - 1e-6
    assert women["selection"]["impact_ratio"] == pytest.approx(
        yes[is_woman].sum() / yes[~is_woman].sum()
    )
    assert women["finding"] == "below four fifths"
    assert women["errors"]["actual_rate"] == (staff.filter(is_woman)["Result"] == "Met").mean()
    assert (by_race["unknown"], both["by"], both["unknown"]) == (5, "Sex and Race", 4)
    assert [(p["input"], p["stands_in_for"]) for p in result["proxies"]] == [("Perception", "Sex")]


def test_the_terminal_states_the_rules_and_shows_cells_as_text(audit, staff):
    text = audit(staff, "--group", "Race", "--favourable", "low")
    assert "A low score is favourable" in text
    assert "Race (5 unknown or withheld)" in text
    assert "Rare" not in text
    assert "too few to judge" in next(line for line in text.splitlines() if "[red]X" in line)
    assert "\x1b" not in text


def test_unreadable_rows_are_counted_and_the_rest_audited(audit, staff):
    spoiled = staff.with_columns(Memory=staff["Memory"].scatter(range(4), 9))
    result = audit(spoiled, "--group", "Sex", "--json")
    assert (result["rows"], result["unreadable_rows"]) == (596, 4)
    with pytest.raises(InputError, match=r"no row that can be scored.* 600 \(memory"):
        audit(staff.with_columns(Memory=9), "--group", "Sex")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--group", "Gender"], "no column Gender. It has: Perception"),
        (["--group", "Badge"], "Badge has 600 different values"),
        (["--group", "Sex", "--target", "Not met"], "--positive VALUE"),
        (["--group", "Sex", "--target", "Result", "--positive", "Mett"], "never holds 'Mett'"),
        (["--group", "Sex", "--positive", "Met"], "--positive needs --target"),
    ],
)
def test_a_mistake_is_named(audit, staff, options, message):
    with pytest.raises(InputError, match=message):
        audit(staff.with_columns((staff["Result"] != "Met").alias("Not met")), *options)


def test_one_persons_many_rows_do_not_make_a_group(audit, staff):
    result = audit(staff.with_columns(employee_id=staff["Sex"]), "--group", "Sex", "--json")
    assert (result["tables"][0]["groups"], result["conclusion"]["level"]) == ([], "unknown")
    assert "598. Repeated" in result["warnings"][-1]


def test_it_needs_no_training_library(store, staff, tmp_path):
    staff.write_csv(tmp_path / "staff.csv")
    absent = ["sklearn", "scipy", "jinja2", "matplotlib", "onnx", "pandas"]
    script = (
        f"import sys; sys.modules |= dict.fromkeys({absent}); import staffcast.cli as c; c.main()"
    )
    options = [
        tmp_path / "staff.csv",
        "--group",
        "Sex",
        "--target",
        "Result",
        "--models",
        store.root,
    ]
    command = [sys.executable, "-c", script, "audit", "performance", *options]
    assert "Perception stands in for Sex" in subprocess.check_output(command, text=True)
