"""One model, trained from end to end on a simulated workforce whose last year was a bad one."""

from datetime import date
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

import staffcast
from staffcast.analysis.drift.report import drift
from staffcast.analysis.explain.explainer import Explainer
from staffcast.bundle.store import ModelStore
from staffcast.intake.options import IntakeOptions
from staffcast_training import pipeline
from staffcast_training.columns.options import DataOptions
from tests.support.workforces import LAST_DAY, Workforce

DATES = {"snapshot_date": "day", "hired": "hire_date", "exited": "exit_date"}
BAD_YEAR = 0.7


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dated")
    workforce = Workforce(1500, [0, 0, BAD_YEAR], seed=0)
    table = workforce.rosters()
    table.write_parquet(source := folder / "rosters.parquet")
    pipeline.train("attrition", source, DataOptions(**DATES), ModelStore(folder))
    predictor = staffcast.load("attrition", models=folder)
    staff = table.filter(day=LAST_DAY)
    return SimpleNamespace(workforce=workforce, table=table, staff=staff, predictor=predictor)


def chances(trained, **options):
    answers = trained.predictor.predict(trained.staff, as_of=LAST_DAY, **options)
    return answers["probability"].to_numpy()


def test_the_served_model_has_learnt_from_the_year_that_was_held_out(trained):
    """Without the refit, it would know nothing of the bad year."""
    calm, bad = (trained.workforce.true_risk(12, shock).sum() for shock in (0, BAD_YEAR))
    assert calm + 0.4 * (bad - calm) < chances(trained).sum() < bad
    assert np.corrcoef(chances(trained), trained.workforce.true_risk(12))[0, 1] > 0.85


def test_the_back_test_knew_nothing_of_the_years_that_it_forecast(trained):
    calm, bad = trained.predictor.manifest.back_test
    assert (bad.day, bad.trained_through) == (date(2023, 12, 31), date(2022, 12, 31))
    leavers = trained.table.filter(pl.col("exit_date").is_not_null(), day=bad.day)
    assert (bad.people, bad.actual) == (1500, leavers.height)
    assert (calm.held, bad.held) == (True, False)
    assert bad.predicted == pytest.approx(calm.actual, rel=0.2)
    assert sum(band.actual for band in bad.bands) == bad.actual
    assert bad.roc_auc == trained.predictor.manifest.evaluation.metrics["roc_auc"]


def test_a_year_that_surprised_widens_the_next_interval(trained):
    assert trained.predictor.manifest.summary.shocks.shared > 0.45


def test_shorter_horizons_take_their_true_share(trained):
    for months in (3, 6):
        true_share = (
            trained.workforce.true_risk(months).sum() / trained.workforce.true_risk(12).sum()
        )
        share = chances(trained, horizon=months).sum() / chances(trained).sum()
        assert share == pytest.approx(true_share, rel=0.1)


def test_todays_staff_have_not_drifted_nor_has_pay_that_rose_as_usual(trained):
    def drift_on(day, staff):
        roster = trained.predictor.intake.frame(staff, IntakeOptions(day=day))
        return drift(trained.predictor, roster.matrix, day)

    today = drift_on(LAST_DAY, trained.staff)
    assert (today.status, max(each.psi for each in today.inputs)) == ("steady", 0)
    for yearly_rise, drifts in ((1.04, False), (1.15, True)):
        raised = trained.staff.drop("day").with_columns(pl.col("pay") * yearly_rise**3)
        assert ("pay" in drift_on(date(2027, 12, 31), raised).drifted) == drifts


def test_reasons_quote_pay_as_it_was_sent(trained):
    day, person = date(2027, 6, 30), trained.staff.drop("day").row(0, named=True) | {"pay": 31_415}
    record = trained.predictor.intake.record(person | {"hire_date": 2}, day)
    factors = Explainer(trained.predictor).explain(record, day)["factors"]
    assert "31,415" in next(factor["text"] for factor in factors if factor["field"] == "pay")
