"""The report of a dated model with many candidate inputs, made up by hand to spare a training."""

import subprocess
from datetime import date
from shutil import which
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from scipy.cluster.hierarchy import linkage

from staffcast.bundle.back_test import BandOutcome, PastForecast
from staffcast.bundle.store import ModelStore
from staffcast.inference.predictor import Predictor
from staffcast.schema.fields import Number
from staffcast_training.columns.check import ColumnUse, DataCheck, Step
from staffcast_training.evaluation.advice import advise
from staffcast_training.evaluation.held_out import run_trial
from staffcast_training.examples import Examples
from staffcast_training.fitted import Validation
from staffcast_training.gokf.grasshopper import Round
from staffcast_training.report.page import render_report
from tests.support.accessibility import serious_faults
from tests.support.bundles import FIELDS, formula, publish
from tests.support.staff import staff

ROWS, KEPT = 2400, FIELDS["attrition"]
CANDIDATES = [f"Months since the last change of job code {number}" for number in range(145)]
WARNING = "Pay was taken at the exit, which may flatter the test."
BACK_TEST = [
    PastForecast(
        day=date(year, 12, 31),
        months=12,
        trained_through=date(year - 1, 12, 31),
        people=12_000,
        predicted=948.4,
        interval=(700, 1250),
        actual=actual,
        roc_auc=0.74,
        bands=[
            BandOutcome(band="low", people=11_000, predicted=700, actual=actual - 250),
            BandOutcome(band="high", people=1000, predicted=248.4, actual=250),
        ],
    )
    for year, actual in ((2021, 1100), (2022, 1498))
]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("report"), np.random.default_rng(0)
    store = ModelStore(folder / "models")
    plain = Predictor(store.open("attrition", publish(store, "attrition")))
    inputs = np.array([plain.intake.record(each, date.today()).row for each in staff(ROWS)])
    chances = formula("attrition", inputs)
    fields = KEPT + tuple(Number(name=name, header=name, low=0, high=1) for name in CANDIDATES)
    matrix = np.c_[inputs, random.random((ROWS, len(CANDIDATES)))].astype(np.float32)
    examples = Examples(fields, matrix, (random.random(ROWS) < chances) * 1, np.arange(ROWS))

    columns, (earlier, later) = list(range(len(KEPT))), np.arange(ROWS).reshape(2, -1)
    points = matrix[:200, :1]
    search = SimpleNamespace(
        progress=[Round(0.9, 9), Round(0.8, 5)],
        found=columns,
        kept=columns,
        clusters=(linkage(points, "average"), points, examples.outcome[:200]),
    )
    validation = Validation(earlier, chances[earlier])
    fitted = SimpleNamespace(columns=columns, search=search, validation=validation)
    export = SimpleNamespace(fitted=fitted, probabilities=plain.probabilities)
    trial = run_trial("attrition", export, examples, earlier, later, None, 0)

    # Young women alone are given the high risks, which only the two columns together show fully.
    young_woman = chances > 0.6
    audit = {
        "Sex": np.where(young_woman, "F", random.choice(["F", "M"], ROWS)),
        "Age band": np.where(young_woman, "Young", random.choice(["Young", "Old"], ROWS)),
    }
    uses = [ColumnUse(field.header, "input", "A number.") for field in fields]
    check = DataCheck(ROWS, columns=uses, steps=[Step("Read", ROWS)], warnings=[WARNING])
    dataset = SimpleNamespace(
        examples=examples,
        audit=pl.DataFrame(audit),
        check=check,
        horizon_months=12,
        split_description="Tested on the later half.",
    )
    version = publish(
        store,
        "attrition",
        training_rows=ROWS,
        unselected_columns=CANDIDATES,
        evaluation=trial.evaluation,
        back_test=BACK_TEST,
        advice=advise("attrition", trial.evaluation, BACK_TEST, [WARNING]),
    )
    predictor = Predictor(store.open("attrition", version))
    (folder / "report.html").write_text(render_report(predictor, dataset, trial), "utf-8")
    return folder / "report.html"


@pytest.fixture(scope="module")
def phone(browser, report):
    page = browser.new_page(viewport={"width": 360, "height": 640})
    page.goto(report.as_uri())
    return page


def test_it_opens_with_what_to_do_and_the_warnings_and_not_with_accuracy(phone):
    assert phone.locator("h2").first.inner_text().startswith("Use it for")
    assert WARNING in phone.inner_text("#advice")
    assert "Accuracy" not in phone.inner_text(".tiles")
    assert "1 of 2" in phone.inner_text(".tiles")


def test_the_back_test_sets_each_forecast_beside_what_happened(phone):
    rows = [" ".join(row.split()) for row in phone.locator("#back-test tr").all_inner_texts()]
    assert "31 Dec 2022 12,000 people 948 700 to 1,250 1,498 missed 0.740" in rows
    assert "31 Dec 2022 11.3% 6.4% predicted of 11,000 - 25.0% 24.8% predicted of 1,000" in rows


def test_a_driver_gives_its_direction_its_sample_and_its_period(phone):
    text = " ".join(phone.inner_text("#drivers").split())
    assert "Satisfaction leaving is rarer at higher values" in text
    assert "a sample of 2,000 of the 2,400 rows" in text
    assert "who left within 12 months" in text


def test_candidates_that_were_left_out_are_folded_away(phone):
    assert "Columns kept: 5 of 150" in phone.inner_text("body")
    assert CANDIDATES[0] not in phone.inner_text("body")
    assert CANDIDATES[-1] in phone.text_content("#left-out")


def test_every_bias_finding_is_on_a_phones_screen_and_a_conclusion_ends_them(phone):
    findings = [tag.bounding_box() for tag in phone.locator("#bias td .tag").all()]
    assert len(findings) == 8
    assert max(box["x"] + box["width"] for box in findings) <= 360
    assert phone.evaluate("document.documentElement.scrollWidth") <= 360
    last = phone.locator("#bias > :last-child").inner_text()
    assert last.startswith("The model treats some groups less favourably.")


def test_failing_tables_are_printed(phone, tmp_path):
    if not which("pdftotext"):
        pytest.skip("Poppler is not installed")
    phone.pdf(path=tmp_path / "report.pdf")
    text = subprocess.check_output(
        ["pdftotext", "-layout", tmp_path / "report.pdf", "-"], text=True
    )
    assert [line for line in text.splitlines() if "F and Young" in line and "%" in line]


def test_it_has_no_serious_fault_of_accessibility(phone):
    assert serious_faults(phone) == []
