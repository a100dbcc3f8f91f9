from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from staffcast.analysis.explain.explainer import Explainer
from staffcast.bundle.folder import EXPLAINER_FILE
from staffcast.bundle.store import demo_store
from staffcast.inference.predictor import Predictor
from staffcast.inference.session import Session
from staffcast.schema.fields import Category, Number
from staffcast_training.examples import Examples
from staffcast_training.explainer.learn import save_explainer
from staffcast_training.summary.summarise import summarise
from staffcast_training.synthetic import attrition_table
from tests.support.shapley import background_of, by_enumeration, by_orderings
from tests.support.staff import encoded

TODAY = date(2026, 1, 1)
WORST_ERROR, MEAN_ERROR = 0.03, 0.005  # as docs/explanations.md states them


def examples_of(fields, matrix):
    return Examples(fields, matrix, np.zeros(len(matrix), np.int8), np.arange(len(matrix)))


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    """The demo's trees with an explainer that has just been learnt, and people new to it."""
    folder, bundle = tmp_path_factory.mktemp("explainer"), demo_store().open("attrition")
    model = Predictor(bundle)
    matrix = encoded(model, attrition_table(1000, 77), day=TODAY)
    inputs = examples_of(bundle.manifest.inputs, matrix[200:])
    save_explainer(folder, bundle.manifest, inputs, model.probabilities)
    explainer = (folder / EXPLAINER_FILE).read_bytes()
    yearly = bundle.manifest.model_copy(update={"horizon_months": 12})
    return Predictor(replace(bundle, manifest=yearly, explainer=explainer)), matrix[:200]


@pytest.mark.parametrize("months", [None, 3])
def test_effects_keep_the_tolerance_and_add_up_at_any_horizon(learned, months):
    predictor, matrix = learned
    predictor = predictor.at_horizon(months, TODAY)
    matrix = matrix[predictor.probabilities(matrix).argsort()[[0, 100, -20, -2, -1]]]
    background = background_of(predictor)
    exact = [by_orderings(predictor.probabilities, row, *background, pairs=100) for row in matrix]
    explainer = Explainer(predictor)
    effects = explainer.effects(matrix)
    errors = np.abs(effects - exact)
    assert errors.max() < WORST_ERROR
    assert errors.mean() < min(MEAN_ERROR, np.abs(exact).mean() / 5)
    gaps = predictor.probabilities(matrix) - explainer.baseline
    assert effects.sum(axis=1) == pytest.approx(gaps, abs=1e-6)


def test_a_row_alone_gets_the_very_effects_that_it_gets_in_a_batch(learned):
    predictor, matrix = learned
    explainer = Explainer(predictor)
    alone = [explainer.effects(row[np.newaxis])[0] for row in matrix]
    assert (explainer.effects(matrix) == alone).all()


def test_thresholds_blanks_and_rare_categories_are_learnt_and_an_ignored_input_is_not(tmp_path):
    fields = (
        Number(name="pay", header="Pay", low=0, high=1e7),
        Number(name="ignored", header="Ignored", low=0, high=1),
        Category(name="site", header="Site", categories=tuple(map(str, range(40)))),
        Number(name="hours", header="Hours", low=0, high=1),
    )

    def model(matrix):
        pay, _, site, hours = matrix.T
        log_odds = (pay < 30_000) + 1.5 * (site % 7 == 3) + np.nan_to_num(hours, nan=-1) - 2
        return 1 / (1 + np.exp(-log_odds.astype(float)))

    random = np.random.default_rng(0)
    columns = random.lognormal(10.5, 1, 600), random.random(600), random.integers(41, size=600)
    hours = np.where(random.random(600) < 0.1, np.nan, random.random(600))
    matrix = np.column_stack([*columns, hours]).astype(np.float32)
    inputs, unseen = examples_of(fields, matrix[30:]), matrix[:30]
    summary = summarise(inputs, model, inputs.outcome, model(inputs.matrix), 0)
    manifest = demo_store().open("attrition").manifest.model_copy(update={"summary": summary})
    save_explainer(tmp_path, manifest, inputs, model)

    network = Session((tmp_path / EXPLAINER_FILE).read_bytes())
    effects = network.run(np.column_stack([unseen, model(unseen)]).astype(np.float32))
    points, weights = np.array(summary.background.points, np.float32), summary.background.weights
    exact = [by_enumeration(model, row, points, np.array(weights)) for row in unseen]
    assert np.abs(effects - exact).max() < WORST_ERROR / 2
    assert not effects[:, 1].any()
