"""A model that learned from history tables, through every door."""

import json
from datetime import date

import polars as pl
import pytest
from typer.testing import CliRunner

import staffcast
from staffcast.bundle.store import ModelStore
from staffcast.cli import app
from staffcast.errors import InputError
from staffcast_training.saved_options import TrainingOptions
from staffcast_training.synthetic_hr.system import FIRST_EXPORT, TRAINING_OPTIONS
from tests.support.history import export, write
from tests.support.server import Server

NAMES = ("jobs", "pay")
AS_OF = ("--as-of", FIRST_EXPORT)


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def with_history(paths, names=NAMES):
    return [paths["roster"], *(part for name in names for part in ("--history", paths[name]))]


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    return write(export(), tmp_path_factory.mktemp("export"))


@pytest.fixture(scope="module")
def models(paths, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    options = (*TRAINING_OPTIONS, *AS_OF, "--horizon", "24m", "--seed", 3)
    run("train", "attrition", *with_history(paths), *options, "--models", folder)
    return folder


@pytest.fixture(scope="module")
def scores(paths, models, tmp_path_factory):
    out = tmp_path_factory.mktemp("scores") / "scores.parquet"
    options = ("--keep", "office", "--reasons", 3, "--models", models, "--out", out)
    roster = write({"roster": export()["roster"].with_columns(Office=pl.lit("Latest"))}, out.parent)
    run("score", "attrition", *with_history(paths | roster), *AS_OF, *options)
    return pl.read_parquet(out).drop_nulls("probability")


def probabilities(results):
    return {row["employee_id"]: row["probability"] for row in results if row.get("probability")}


def test_scores_have_plain_reasons_and_keep_a_history_column_as_of_the_day(scores):
    current = export()["jobs"].filter(pl.col("end_date") > FIRST_EXPORT)
    assert dict(scores["employee_id", "office"].rows()) == dict(
        current["employee_id", "office"].rows()
    )
    assert scores["reason_1"].str.contains(r"Salary [\d.]+% below others with the same").any()


def test_records_uploads_and_python_get_the_scores(paths, models, scores, tmp_path):
    expected = pytest.approx(probabilities(scores.to_dicts()), abs=1e-6)
    for ending in ("json", "csv"):
        out = tmp_path / f"inputs.{ending}"
        run("inputs", "attrition", *with_history(paths), *AS_OF, "--models", models, "--out", out)
    records = json.loads((tmp_path / "inputs.json").read_text())["records"]
    files = [("history", (f"{at}.csv", paths[name].read_bytes())) for at, name in enumerate(NAMES)]
    files.append(("file", paths["roster"].read_bytes()))
    batch, day = "/predict/attrition/batch", {"as_of": str(FIRST_EXPORT)}
    with Server(tmp_path / "server", models) as server:
        post = server.client.post
        lone = [post("/predict/attrition", json=record).json() for record in records[:20]]
        assert probabilities(lone) == pytest.approx(
            probabilities(scores.head(20).to_dicts()), abs=1e-6
        )
        for answer in (
            post(batch, json={"records": records}),
            post(batch, files={"file": (tmp_path / "inputs.csv").read_bytes()}),
            post(batch, files=files, params=day),
        ):
            assert probabilities(answer.json()["results"]) == expected
        refused = post(batch, files=files[1:], params=day)
        assert refused.status_code == 422 and "not given: jobs" in refused.json()["detail"]
        card = server.client.get("/models/attrition").json()
    assert {each["name"] for each in card["derived_inputs"]} <= set(records[0])
    assert all(each["meaning"] and each["tables"] for each in card["derived_inputs"])
    assert [table["name"] for table in card["history_tables"]] == list(NAMES)

    predict, tables = staffcast.load("attrition", models).predict, export()
    history = {"history": [tables["pay"], str(paths["jobs"])], "as_of": FIRST_EXPORT}
    assert probabilities(predict(tables["roster"], **history).to_dicts()) == expected
    assert probabilities(predict(tables["roster"].to_dicts(), **history)) == expected


def test_forecast_drift_and_audit_take_the_same_tables(paths, models, scores):
    options = (*with_history(paths), *AS_OF, "--models", models, "--json")
    forecast = json.loads(run("forecast", *options, "--group-by", "office").stdout)
    assert forecast["overall"]["people"] == scores.height
    assert len(forecast["groups"]) == scores["office"].n_unique()
    assert json.loads(run("drift", "attrition", *options).stdout)["rows"] == scores.height
    audit = json.loads(run("audit", "attrition", *options, "--group", "office").stdout)
    assert audit["tables"][0]["by"] == "office"


def test_part_of_the_roster_is_refused_and_old_history_is_warned_of(paths, models):
    predict, roster = staffcast.load("attrition", models).predict, export()["roster"]
    history = [paths[name] for name in NAMES]
    with pytest.raises(InputError, match="Give the whole roster"):
        predict(roster.tail(30), history=history, as_of=FIRST_EXPORT)
    with pytest.raises(InputError, match="no row dated up to"):
        predict(roster, history=[paths["jobs"], export()["pay"].clear()], as_of=FIRST_EXPORT)
    last = pl.int_range(pl.len()) == roster["exit_date"].is_null().arg_true()[-1]
    nameless = roster.with_columns(pl.when(~last).then("employee_id"))
    (error,) = predict(nameless, history=history, as_of=FIRST_EXPORT)["error"].drop_nulls()
    assert "history cannot be found" in error
    late = predict(roster, history=history, as_of=date(2025, 12, 31)).drop_nulls("probability")
    assert late["warnings"].str.contains("pay ends on 2024-12").all()
    history[1] = export()["pay"].filter(pl.col("effective_date").dt.year() == 2024)
    short = predict(roster, history=history, as_of=FIRST_EXPORT).drop_nulls("probability")
    assert short["warnings"].str.contains("pay begins on 2024-01").all()


def test_again_takes_the_options_and_the_new_export_s_history_but_not_the_day(models, tmp_path):
    live, roster = ModelStore(models).open("attrition").manifest, tmp_path / "roster.csv"
    (tmp_path / "jobs_2025.parquet").touch()
    with pytest.raises(InputError, match=r"pay\.csv.*--history"):
        TrainingOptions().again(live, roster)
    (tmp_path / "pay.xlsx").touch()
    again = TrainingOptions(recipe="paper").again(live, roster)
    assert again.data.history == (tmp_path / "jobs_2025.parquet", tmp_path / "pay.xlsx")
    assert (again.data.hired, again.data.horizon, again.data.as_of) == ("hire_date", 24, None)
    assert (again.seed, again.recipe) == (3, "paper")
    assert str(models.parent) not in json.dumps(live.options)
