"""format_1/ is a models folder as release 0.1 wrote it. Never regenerate it."""

import hashlib
from datetime import date
from pathlib import Path

import pytest

import staffcast
from staffcast.analysis.explain.explainer import Explainer
from tests.support.bundles import formula

MODELS = Path(__file__).with_name("format_1")


@pytest.mark.parametrize(
    ("task", "version", "row", "bias"),
    [("performance", 1, [4, 3, 2, 5], 0), ("attrition", 2, [0.4, 54_000, 1, 1, 3.5], 1)],
)
def test_the_live_version_opens_scores_and_explains(task, version, row, bias):
    predictor = staffcast.load(task, MODELS)
    record = predictor.intake.record(predictor.manifest.example, date(2027, 1, 1))
    answer = Explainer(predictor).explain(record)
    assert answer["model"]["version"] == version
    assert answer["probability"] == pytest.approx(formula(task, [row], bias)[0], abs=1e-5)
    assert len(answer["factors"]) == len(row)


def test_it_keeps_the_digest_under_which_its_decisions_were_logged():
    bundle = staffcast.load("attrition", MODELS).bundle
    assert bundle.digest == hashlib.sha256(bundle.model).hexdigest()[:16]
