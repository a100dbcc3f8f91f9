from datetime import date

import numpy as np
import pytest

from staffcast.analysis.explain.explainer import Explainer
from staffcast.bundle.manifest import BANDS
from staffcast.bundle.store import demo_store
from staffcast.inference.predictor import Predictor
from staffcast_training.synthetic import attrition_table, performance_table
from tests.support.bundles import EXAMPLES
from tests.support.shapley import background_of, by_enumeration, by_orderings
from tests.support.staff import encoded

TODAY = date(2026, 1, 1)
TABLES = {"attrition": attrition_table, "performance": performance_table}

# As docs/explanations.md states them.
WORST_ERROR, MEAN_ERROR = 0.03, 0.005


def demo(task, rows):
    predictor = Predictor(demo_store().open(task))
    return predictor, encoded(predictor, TABLES[task](rows, 77), day=TODAY)


def assert_close(effects, exact):
    errors = np.abs(effects - np.array(exact))
    assert errors.max() < WORST_ERROR
    assert errors.mean() < MEAN_ERROR
    assert np.abs(exact).mean() > 2 * MEAN_ERROR  # or anything near zero would pass


def test_attrition_effects_are_close_to_enumeration():
    predictor, matrix = demo("attrition", 60)
    matrix = matrix[predictor.probabilities(matrix).argsort()[[0, 30, -2, -1]]]
    background = background_of(predictor)
    exact = [by_enumeration(predictor.probabilities, row, *background) for row in matrix]
    assert_close(Explainer(predictor).effects(matrix), exact)


def test_all_22_effects_are_close_to_many_orderings():
    predictor, matrix = demo("performance", 3)
    background = background_of(predictor)
    exact = [by_orderings(predictor.probabilities, row, *background, pairs=40) for row in matrix]
    assert_close(Explainer(predictor).effects(matrix), exact)


@pytest.mark.parametrize("task", TABLES)
def test_effects_add_up_and_do_not_depend_on_the_batch(task):
    predictor, matrix = demo(task, 20)
    explainer = Explainer(predictor)
    effects = explainer.effects(matrix)
    gaps = predictor.probabilities(matrix) - explainer.baseline
    assert effects.sum(axis=1) == pytest.approx(gaps, abs=1e-5)
    assert (Explainer(predictor).effects(matrix[[7, 3]]) == effects[[7, 3]]).all()


@pytest.mark.parametrize("task", TABLES)
def test_the_baseline_is_near_the_mean_score(task):
    predictor, matrix = demo(task, 3000)
    mean = predictor.probabilities(matrix).mean()
    assert Explainer(predictor).baseline == pytest.approx(mean, abs=0.025)


def test_performance_sums_by_the_five_groups():
    predictor, _ = demo("performance", 1)
    record = predictor.intake.record(predictor.manifest.example, TODAY)
    explanation = Explainer(predictor).explain(record)
    effects = {factor["field"]: factor["effect"] for factor in explanation["factors"]}
    assert len(explanation["groups"]) == 5
    for group in explanation["groups"]:
        names = [field.name for field in predictor.manifest.inputs if field.group == group["group"]]
        assert group["effect"] == pytest.approx(sum(effects[name] for name in names))


@pytest.mark.parametrize("task", TABLES)
def test_reasons_are_the_strongest_factors_that_push_towards_the_band(task):
    predictor, matrix = demo(task, 60)
    explainer, names = Explainer(predictor), [field.name for field in predictor.manifest.inputs]
    probabilities = predictor.probabilities(matrix)
    bands = [BANDS[band] for band in predictor.verdicts(probabilities)[1]]
    assert set(bands) == set(BANDS)
    rows = explainer.reasons(matrix, 3), explainer.effects(matrix), bands, probabilities
    for reasons, effects, band, probability in zip(*rows, strict=True):
        raises = {"high": True, "low": False}.get(band, probability >= explainer.baseline)
        strongest = sorted(zip(effects, names, strict=True), reverse=bool(raises))[:3]
        said = [(reason["effect"], reason["field"]) for reason in reasons]
        assert said == strongest[: max(1, len(said))]
        assert all(("higher" if raises else "lower") in reason["text"] for reason in reasons)


def test_reasons_are_factors_of_the_explanation_and_never_point_the_wrong_way(store):
    predictor = Predictor(store.open("attrition"))
    record = predictor.intake.record(EXAMPLES["attrition"], TODAY)
    explainer, matrix = Explainer(predictor), predictor.encoder.stack([record.row])
    explanation = explainer.explain(record)
    factors = explanation["factors"]
    sizes = [abs(factor["effect"]) for factor in factors]
    assert sizes == sorted(sizes, reverse=True)
    assert explanation["band"] == "high"
    raising = [factor for factor in factors if "higher" in factor["text"]]
    assert 0 < len(raising) < len(factors)
    assert explainer.reasons(matrix, len(factors)) == [raising]
    assert explainer.reasons(matrix[:0], 2) == []
