"""Training from end to end. It is costly, so each model is trained once and shared."""

import re
import subprocess
from functools import partial
from types import SimpleNamespace

import polars as pl
import pytest
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

import staffcast
from staffcast.bundle.manifest import NO_SKILL_WARNING
from staffcast.bundle.store import ModelStore
from staffcast.cli import app
from staffcast.errors import StaffcastError
from staffcast_training import pipeline, synthetic
from staffcast_training.boosting.model import AttritionModel
from staffcast_training.columns.options import DataOptions
from tests.support import server
from tests.support.accessibility import serious_faults

HEADER = "<img src=x onerror=alert(1)> $\\frac{$ {{ 7 * 7 }}"
TEAM = "</td><script>alert(2)</script>"


def attrition_table(rows, seed):
    columns = ["employee_id", "department", "satisfaction", "pay_vs_market", "gender", "left"]
    table = synthetic.attrition_table(rows, seed).select(columns)
    return table.rename({"satisfaction": HEADER}).with_columns(
        pl.col("department").replace("Sales", TEAM),
        pl.when(pl.int_range(rows) < 3)
        .then(pl.lit("Rarely stated"))
        .otherwise("gender")
        .alias("gender"),
    )


def run_train(folder, task, table, *options):
    table.write_csv(folder / "staff.csv")
    arguments = ["train", task, str(folder / "staff.csv"), "--models", str(folder / "models")]
    result = CliRunner().invoke(app, [*arguments, *options], catch_exceptions=False)
    assert (result.exit_code, result.stderr) == (0, "")
    predictor = staffcast.load(task, models=folder / "models")
    report = predictor.bundle.folder / "report.html"
    return SimpleNamespace(table=table, output=result.stdout, predictor=predictor, report=report)


@pytest.fixture(scope="module")
def attrition(tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("attrition"), attrition_table(1500, 0)
    return run_train(folder, "attrition", table, "--target", "left", "--follow-up", "300")


@pytest.fixture(scope="module")
def shuffled_performance(tmp_path_factory):
    columns = ["memory", "logic", "health", "experience", pl.col("met_goals").shuffle(0)]
    table = synthetic.performance_table(150, 0).select(columns)
    options = ["--target", "met_goals", "--recipe", "paper"]
    return run_train(tmp_path_factory.mktemp("performance"), "performance", table, *options)


@pytest.fixture
def train_small(tmp_path):
    """Trains in this process, on a table whose outcomes are shuffled."""
    table = attrition_table(200, 0).with_columns(pl.col("left").shuffle(0)).drop("department")
    table.write_csv(tmp_path / "staff.csv")
    store, options = ModelStore(tmp_path / "small"), DataOptions(target="left")
    return partial(
        pipeline.train, "attrition", tmp_path / "staff.csv", options, store, recipe="paper"
    )


def test_the_terminal_goes_from_the_check_to_the_live_version(attrition):
    steps = [
        "Column",
        "Choosing the",
        "Use it for",
        " skill. ",
        "Brier score",
        "report.html",
        "model is live",
    ]
    places = [attrition.output.index(step) for step in steps]
    assert places == sorted(places)


def test_a_bundle_holds_its_sealed_files_and_nothing_else(attrition, shuffled_performance):
    originals = {
        "attrition": {"gbt.joblib"},
        "performance": {"encoder.keras", "encoder.onnx", "knn.joblib"},
    }
    for trained in (attrition, shuffled_performance):
        folder, manifest = trained.report.parent, trained.predictor.manifest
        common = {"model.onnx", "explainer.onnx", "report.html"}
        assert set(manifest.files) == common | originals[manifest.task]
        assert {path.name for path in folder.iterdir()} == {"manifest.json", *manifest.files}
        assert [path for path in folder.parent.iterdir() if path.is_dir()] == [folder]
        assert manifest.training_rows <= trained.table.height


def test_the_reported_figures_and_follow_up_hold_for_new_people(attrition):
    fresh, manifest = attrition_table(6000, 1), attrition.predictor.manifest
    answers = attrition.predictor.predict(fresh.drop("left"))
    low, high = manifest.evaluation.intervals["roc_auc"]
    assert 0.5 < low < roc_auc_score(fresh["left"] == "yes", answers["probability"]) < high
    assert (manifest.training_rows, manifest.evaluation.test_rows) == (
        1500,
        pytest.approx(1200, abs=310),  # the held-out fifth, and the rows that the search never saw
    )
    assert answers["prediction"].mean() == pytest.approx(300 / 1500, abs=0.04)
    assert (answers["prediction"] == (answers["band"] == "high")).all()


def test_the_example_draws_no_warning(attrition):
    predictor = attrition.predictor
    assert predictor.predict(predictor.manifest.example)["warnings"] == []


def test_a_model_with_no_skill_says_so_first_everywhere(shuffled_performance):
    predictor, output = shuffled_performance.predictor, shuffled_performance.output
    assert output.split("Writing the report")[1].strip().startswith("Do not use it.")
    assert predictor.predict(predictor.manifest.example)["warnings"] == [NO_SKILL_WARNING]
    assert (
        re.search("<h2>(.*?)</h2>", shuffled_performance.report.read_text())[1] == "Do not use it"
    )


def test_the_same_seed_gives_the_same_model_and_it_waits_for_promotion(train_small, tmp_path):
    first, second = train_small(), train_small()
    assert not first.manifest.evaluation.has_skill
    assert first.manifest.model_dump(exclude={"trained_at"}) == second.manifest.model_dump(
        exclude={"trained_at"}
    )
    store = ModelStore(tmp_path / "small")
    assert store.open("attrition", 1).digest == store.open("attrition", 2).digest
    assert store.live_version("attrition") == 1


def test_an_export_that_differs_from_the_original_is_not_published(
    train_small, tmp_path, monkeypatch
):
    predict = AttritionModel.predict
    monkeypatch.setattr(AttritionModel, "predict", lambda *given: predict(*given) + 3e-5)
    with pytest.raises(StaffcastError, match="differs from the trained model"):
        train_small()
    assert list((tmp_path / "small/attrition").iterdir()) == []


def test_ctrl_c_at_the_last_moment_leaves_nothing_behind(train_small, tmp_path):
    def interrupt(stage):
        if stage == "Writing the report":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_small(progress=interrupt)
    assert list((tmp_path / "small/attrition").iterdir()) == []


def test_a_terminated_training_leaves_nothing_behind(tmp_path):
    attrition_table(1500, 0).write_csv(tmp_path / "staff.csv")
    command = [*server.STAFFCAST, "train", "attrition", "staff.csv", "--target", "left"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, env=server.environment(), **pipes) as training:
        next(line for line in training.stdout if "Choosing the columns" in line)
        training.terminate()
        assert "Traceback" not in training.stdout.read()
    assert training.returncode != 0
    assert list((tmp_path / "models/attrition").iterdir()) == []


@pytest.mark.parametrize(
    ("fixture", "pictures", "phrases"),
    [
        (
            "attrition",
            5,
            [
                "not yearly rates",
                HEADER,
                TEAM,
                "Dendrogram",
                "Columns kept",
                "Female",
                "no horizon",
            ],
        ),
        (
            "shuffled_performance",
            3,
            [
                "health is health data",
                "weight of each",
                "not been checked for bias",
                "one point for each real employee",
            ],
        ),
    ],
)
def test_the_report_opens_by_itself_in_a_browser(browser, request, fixture, pictures, phrases):
    trained, page, events = request.getfixturevalue(fixture), browser.new_page(), []
    for event in ("request", "console", "dialog", "pageerror"):
        page.on(event, lambda happened: events.append(happened))
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(trained.report.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")

    text, evaluation = page.inner_text("body"), trained.predictor.manifest.evaluation
    assert [event.url for event in events] == [trained.report.as_uri()]
    assert page.inner_text("#verdict").split() == evaluation.verdict.split()
    assert f"{evaluation.metrics['roc_auc']:.3f}" in text
    assert [phrase for phrase in phrases if phrase not in text] == []
    assert (
        page.evaluate("[...document.images].map(i => i.naturalWidth > 0 && i.alt > '')")
        == [True] * pictures
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert trained.report.stat().st_size < 300_000


@pytest.mark.parametrize(("fixture", "width"), [("attrition", 360), ("shuffled_performance", 1366)])
def test_the_report_has_no_serious_fault_of_accessibility(browser, request, fixture, width):
    page = browser.new_page(viewport={"width": width, "height": 650})
    page.goto(request.getfixturevalue(fixture).report.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert serious_faults(page) == []


def test_the_report_names_no_person_and_no_small_group(attrition):
    page = attrition.report.read_text()
    assert "Rarely stated" not in page
    assert not [each for each in attrition.table["employee_id"] if each in page]
