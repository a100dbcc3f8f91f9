import json
from datetime import UTC, date, datetime

import numpy as np
import pytest
from typer.testing import CliRunner

from staffcast import load
from staffcast.bundle.reading import Reading
from staffcast.cli import app
from staffcast.errors import InputError
from tests.support.bundles import formula, publish
from tests.support.staff import as_csv, staff

EARLIER = {"exit_header": "gone_on", "outcomes_through": date(2020, 12, 31)}
LATER = {"exit_header": "gone_on", "outcomes_through": date(2021, 12, 31)}
WEAKER = {"inputs": 1}


@pytest.fixture(scope="module")
def people():
    """During 2021 they leave as the whole formula says, half of them in its first half."""
    records, random = staff(1500, hire_date="2015-12-31"), np.random.default_rng(0)
    departments = ["IT", "Sales", "Support"]
    for number, each in enumerate(records):
        row = [*list(each.values())[:3], departments.index(each["department"]), 5]
        leaves = random.random() < formula("attrition", [row])[0]
        each["gone_on"] = ("2021-03-31", "2021-12-31")[number % 2] if leaves else None
        each["result"] = "yes" if leaves else "no"
    return records


@pytest.fixture
def compare(store, tmp_path, people):
    """Publishes versions 2 and 3, and compares them."""

    def run(first, second, *options, records=people):
        (tmp_path / "staff.csv").write_bytes(as_csv(records))
        versions = [publish(store, "attrition", **each) for each in (first, second)]
        arguments = ["models", "compare", "attrition", *versions, tmp_path / "staff.csv"]
        arguments += ["--models", store.root, *options]
        output = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout
        return json.loads(output) if "--json" in options else output

    return run


def test_both_are_scored_on_the_latest_day_with_outcomes(compare, people, store):
    result = compare(EARLIER | WEAKER, EARLIER, "--json")

    outcomes, leavers = result["outcomes"], sum(each["result"] == "yes" for each in people)
    assert (outcomes["day"], outcomes["people"], outcomes["actual"]) == (
        "2020-12-31",
        1500,
        leavers,
    )
    assert outcomes["predicted"][1] == pytest.approx(leavers, rel=0.1)
    assert outcomes["roc_auc"]["interval"][0] > 0 > outcomes["brier"]["interval"][1]
    assert (result["better"], outcomes["trained_on_these_outcomes"]) == (3, ["no", "no"])

    stayers = [each for each in people if each["result"] == "no"]
    old, new = (load("attrition", store.root, version=v).predict(stayers) for v in (2, 3))
    moves = [(a["band"], b["band"]) for a, b in zip(old, new, strict=True)]
    assert result["current_staff"]["changed"] == sum(a != b for a, b in moves)
    assert result["current_staff"]["counts"]["medium"]["low"] == moves.count(("medium", "low")) > 0


@pytest.mark.parametrize(
    ("second", "seen", "better", "phrase"),
    [
        (LATER, "yes", None, "proves nothing"),
        ({"exit_header": "gone_on"}, "unknown", None, "only if it did not learn"),
        (
            {"exit_header": "gone_on", "trained_at": datetime(2020, 12, 1, tzinfo=UTC)},
            "no",
            3,
            "had not seen",
        ),
    ],
)
def test_a_win_on_outcomes_that_were_trained_on_is_no_win(compare, second, seen, better, phrase):
    result = compare(EARLIER | WEAKER, second, "--json")
    assert result["outcomes"]["trained_on_these_outcomes"] == ["no", seen]
    assert (result["better"], phrase in result["conclusion"]) == (better, True)


def test_equal_versions_tie_and_the_terminal_says_so(compare):
    text = compare(EARLIER, EARLIER)
    assert text.startswith("Neither version is shown to be better")
    assert "0 of 1,500 would change band" in text


def test_different_horizons_are_compared_at_the_shorter(compare, people):
    result = compare(EARLIER | {"horizon_months": 6}, EARLIER, "--as-of", "2020-12-31", "--json")
    early = sum(each["gone_on"] == "2021-03-31" for each in people)
    assert (result["horizon"], result["outcomes"]["actual"]) == ("6 months", early)
    assert result["outcomes"]["predicted"][1] < 0.7 * result["outcomes"]["predicted"][0]


def test_a_version_with_no_horizon_is_compared_by_its_ranking_alone(compare):
    outcomes = compare(EARLIER, {"horizon_months": None}, "--json")["outcomes"]
    assert (outcomes["brier"], outcomes["roc_auc"]["difference"]) == (None, 0)


def test_undated_outcomes_come_from_the_column_that_was_trained_on(compare):
    trained = {"horizon_months": None, "reading": Reading(target="result", positive=("yes",))}
    result = compare(trained | WEAKER, trained, "--json")
    assert (result["outcomes"]["people"], result["better"]) == (1500, None)
    assert "cannot be told" in result["warnings"][0]


def test_without_outcomes_only_the_bands_are_compared(compare):
    result = compare(EARLIER | WEAKER, EARLIER, "--json", records=staff(40))
    assert (result["outcomes"], result["current_staff"]["people"]) == (None, 40)


def test_versions_that_count_different_exits_need_one_definition(compare, people):
    resigning = EARLIER | {"reading": Reading(exit_reason="result", resignation=("yes",))}
    with pytest.raises(InputError, match="do not count the same outcome"):
        compare(EARLIER, resigning)
    definition = ["--exit-reason", "result", "--resignation", "yes"]
    assert compare(EARLIER, resigning, *definition, "--json")["outcomes"]["people"] == 1500


def test_promote_points_to_the_fair_comparison(store):
    arguments = ["models", "promote", "attrition", str(publish(store, "attrition"))]
    output = CliRunner().invoke(app, [*arguments, "--models", str(store.root)]).stdout
    assert "models compare attrition 1 2 FILE" in output
