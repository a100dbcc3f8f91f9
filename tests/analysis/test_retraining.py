"""The advice over thirteen runs of simulated workforces, whose scores were right at first."""

from datetime import date

import numpy as np
import pytest

from staffcast.analysis.drift.report import Drift
from staffcast.analysis.drift.shift import Shift
from staffcast.analysis.retraining import recommend
from staffcast.analysis.track_record.checks import checks_of
from staffcast.analysis.track_record.figures import RunRecord, compare
from staffcast.values.horizons import add_months

START = date(2025, 1, 31)
PEOPLE, MONTHLY_HAZARD = 2000, 0.008


def drift(status="steady"):
    parts = {"rows": PEOPLE, "drifted": [], "inputs": [], "model": {}, "warnings": []}
    return Drift(status=status, score=Shift(status=status), **parts)


def check(chances, left, months=12, bands=None):
    bands = np.zeros(len(left), np.intp) if bands is None else bands
    figures = compare(chances, bands, left.astype(float), np.zeros(len(left), bool), months)
    about = {"version": 1, "digest": "", "outcome": "", "notes": [], "as_of": START}
    return checks_of(RunRecord(**dict(figures), horizons=[figures], **about))[0]


def workforce(random, worse=1.0, reasons_kept=1.0):
    """Each person's hazard by the model, and the month in which they really leave."""
    known, other = random.normal(size=(2, PEOPLE))
    real = reasons_kept * known + np.sqrt(1 - reasons_kept**2) * other
    hazards = MONTHLY_HAZARD * np.exp(0.8 * np.array([known, real]))
    return hazards[0], random.exponential(1 / (worse * hazards[1]))


def verdicts(manifest, seed, **future):
    """The test is a sample too, so that its ROC AUC errs as a real one does."""
    random = np.random.default_rng(seed)
    hazards, leaves = workforce(random)
    auc = check(hazards, leaves <= 12).roc_auc
    tested = {"metrics": {"roc_auc": auc}, "intervals": {"roc_auc": (auc - 0.033, auc + 0.033)}}
    evaluation = manifest.evaluation.model_copy(update=tested)
    manifest = manifest.model_copy(update={"evaluation": evaluation})
    hazards, leaves = workforce(random, **future)

    def since(run, now):
        there = leaves > run
        chances = -np.expm1(-hazards[there] * (now - run))
        return check(chances, leaves[there] <= now, now - run)

    return [
        recommend(manifest, [since(run, now) for run in range(now)], drift()) for now in range(13)
    ]


@pytest.fixture
def manifest(store):
    return store.open("attrition").manifest


@pytest.mark.parametrize("worse", [1, 1.8, 0.5])
def test_a_steady_a_bad_and_a_good_year_rarely_bring_the_advice(manifest, worse):
    years = [verdicts(manifest, seed, worse=worse) for seed in range(12)]
    assert sum(any(each.verdict == "retrain" for each in year) for year in years) <= 1
    assert {year[0].verdict for year in years} == {"too early"}
    remarked = ["read totals as" in year[-1].reasons[-1] for year in years]
    assert remarked == [worse != 1] * 12


@pytest.mark.parametrize(("reasons_kept", "month"), [(0, 6), (0.3, 12)])
def test_a_change_in_why_people_leave_brings_it(manifest, reasons_kept, month):
    for seed in range(8):
        assert verdicts(manifest, seed, reasons_kept=reasons_kept)[month].verdict == "retrain"


def test_drift_alone_asks_for_a_look_at_the_export(manifest):
    advice = recommend(manifest, [], drift("drifted"))
    assert (advice.verdict, advice.headline.split()[:3]) == ("watch", ["Check", "the", "export"])


def test_runs_whose_outcomes_the_model_learnt_from_are_no_evidence(manifest):
    hazards, leaves = workforce(np.random.default_rng(0))
    checks = [check(hazards, leaves <= 12)]
    assert recommend(manifest, checks, drift()).verdict == "keep"
    later = manifest.model_copy(update={"outcomes_through": add_months(START, 6)})
    assert recommend(later, checks, drift()).verdict == "too early"


def test_no_band_is_shown_where_one_is_too_small():
    chances, left = np.linspace(0, 1, 40), np.arange(40) % 2
    assert check(chances, left, bands=np.repeat([0, 1, 2], [20, 17, 3])).bands == {}
    assert len(check(chances, left, bands=np.repeat([0, 2], 20)).bands) == 2
