from datetime import date

import numpy as np
import pytest

from staffcast.analysis.explain.explainer import BUDGETS, Explainer
from staffcast.analysis.explain.shapley import Shapley
from staffcast.analysis.explain.wording import sentence
from staffcast.bundle.store import demo_store
from staffcast.inference.predictor import Predictor
from staffcast.schema.fields import Category, Flag, Number, Rating, Tenure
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


def test_performance_effects_are_close_to_enumeration():
    """2^22 coalitions are too many, so half of the ratings are held still, on half the budget."""
    predictor, matrix = demo("performance", 2)
    points, weights = background_of(predictor)

    def model(half):
        full = np.full((len(half), 22), 3, np.float32)
        full[:, ::2] = half
        return predictor.probabilities(full)

    shapley = Shapley(model, points[:, ::2], weights, BUDGETS["performance", "default"] // 2)
    exact = [by_enumeration(model, row, points[:, ::2], weights) for row in matrix[:, ::2]]
    assert_close(shapley.effects(matrix[:, ::2]), exact)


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


def test_reasons_are_the_head_of_the_explanation(store):
    predictor = Predictor(store.open("attrition"))
    record = predictor.intake.record(EXAMPLES["attrition"], TODAY)
    explainer, matrix = Explainer(predictor), predictor.encoder.stack([record.row])
    factors = explainer.explain(record)["factors"]
    sizes = [abs(factor["effect"]) for factor in factors]
    assert sizes == sorted(sizes, reverse=True)
    assert explainer.reasons(matrix, 2) == [factors[:2]]
    assert explainer.reasons(matrix[:0], 2) == []


NAMED = {"name": "x", "header": "pay_rise"}
RANGED = {**NAMED, "low": 0, "high": 1}


@pytest.mark.parametrize(
    ("field", "value", "spoken"),
    [
        (Number(**RANGED), float(np.float32(0.1)), "0.1"),
        (Number(**RANGED), 54000.0, "54,000"),
        (Number(**RANGED, percent=True), 0.11, "11%"),
        (Number(**RANGED), np.nan, "blank"),
        (Tenure(**RANGED), 3.4712, "3.5 years"),
        (Flag(**NAMED), 0.0, "no"),
        (Rating(**NAMED), 4.0, "4 out of 5"),
        (Rating(**NAMED, scale=(0, 10)), 4.0, "7.5 out of 10"),
        (Category(**NAMED, categories=("IT",)), 0.0, "IT"),
        (Category(**NAMED, categories=("IT",)), 1.0, "a rare or unseen value"),
    ],
)
def test_sentences_speak_of_association(field, value, spoken):
    assert sentence("attrition", field, value, -0.042) == (
        f"Pay rise ({spoken}) is associated with a lower risk of leaving, by 4.2 percentage points."
    )
    assert "little or no difference" in sentence("performance", field, value, 0.0004)
