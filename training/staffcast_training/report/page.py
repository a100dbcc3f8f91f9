"""Gathers the figures and drawings, and fills in the templates."""

from datetime import date
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from staffcast.analysis.bias.tables import FAVOURABLE, Scored, format_rate, format_ratio
from staffcast.bundle.manifest import Manifest
from staffcast.inference.predictor import Predictor
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.wording import count_of
from staffcast_training.dataset import Dataset
from staffcast_training.evaluation.baselines import BASELINES
from staffcast_training.evaluation.held_out import Trial
from staffcast_training.evaluation.metrics import METRICS, Ranking
from staffcast_training.evaluation.skill import WORDS, Words, grade
from staffcast_training.examples import Examples
from staffcast_training.report import charts, views
from staffcast_training.report.clusters import ClusterView
from staffcast_training.report.drivers import EXPLAINED_ROWS, Bar, drivers, group_weights

REPORT_FILE = "report.html"

_RESIGNING = Words("resigned", "did not resign", "those who resigned", "resigning")
_MOST_INPUT_CHARTS = 36


def render_report(predictor: Predictor, dataset: Dataset, trial: Trial) -> str:
    """`predictor` is the published model. Held-out figures come from the trial's."""
    manifest, evaluation, cutoffs = predictor.manifest, trial.evaluation, trial.cutoffs
    examples = dataset.examples
    words = _RESIGNING if manifest.reading.resignation else WORDS[manifest.task]
    inputs, test = examples.select(trial.fitted.columns), examples.take(trial.test_rows)
    favourable = FAVOURABLE[manifest.task]
    scored = Scored(trial.scores, cutoffs.yes, favourable, test.outcome.astype(float))
    weights = drivers(predictor, inputs, words.doing)
    if manifest.task == "attrition":
        own = _attrition(trial.fitted, examples, manifest)
    else:
        own = _performance(trial.fitted, examples, weights)
    tested_on = test.windows.days.max().item() if test.windows else manifest.trained_at.date()
    template = _templates().get_template(f"{manifest.task}.html")
    return template.render(
        manifest=manifest,
        evaluation=evaluation,
        digest=predictor.bundle.digest,
        dataset=dataset,
        trial=trial,
        words=words,
        grade=grade(evaluation.has_skill, evaluation.intervals["roc_auc"]),
        base_rate=test.outcome.mean(),
        answered_yes=scored.yes.mean(),
        confusion=views.confusion(test.outcome, scored.yes),
        bands=views.outcome_by_band(test, trial.scores, cutoffs),
        drivers=weights,
        explained_rows=min(EXPLAINED_ROWS, len(inputs)),
        prediction_dates=_first_and_last_day(examples),
        input_charts=_input_charts(examples, weights),
        audit=views.audit(dataset, inputs, trial.test_rows, scored, tested_on),
        **_held_out_charts(test, scored, words.who),
        **own,
    )


def _held_out_charts(test: Examples, scored: Scored, who: str) -> dict[str, Any]:
    steps = np.clip(len(np.unique(test.groups)) // (2 * SMALLEST_GROUP), 1, 50)
    shares = np.linspace(0, 1, steps + 1)
    ranking = Ranking(test.outcome, scored.probabilities, scored.threshold)
    bins = views.calibration(test, scored.probabilities)
    return {
        "calibration_bins": bins,
        "calibration_chart": charts.calibration(bins),
        "gains_chart": charts.gains(shares, ranking.gains(shares), test.outcome.mean(), who),
        "found_in_top_fifth": ranking.gains(np.array([0.2]))[0],
    }


def _input_charts(examples: Examples, weights: list[Bar]) -> dict[str, list[views.Slice]]:
    """By header, the weightiest first. Those left out of the model follow, if they all fit."""
    headers = [field.header for field in examples.fields]
    charted = [bar.label for bar in weights]
    if len(headers) <= _MOST_INPUT_CHARTS:
        charted += [header for header in headers if header not in charted]
    return {
        header: views.outcome_by_input(examples, headers.index(header))
        for header in charted[:_MOST_INPUT_CHARTS]
    }


def _first_and_last_day(examples: Examples) -> tuple[Any, Any] | None:
    windows = examples.windows
    return (windows.days.min().item(), windows.days.max().item()) if windows else None


def _performance(model: Any, examples: Examples, weights: list[Bar]) -> dict[str, Any]:
    return {
        "learning_curve": model.learning_curve,
        "learning_chart": charts.learning_curve(*zip(*model.learning_curve, strict=True)),
        "group_weights": group_weights(examples.fields, weights),
    }


def _attrition(model: Any, examples: Examples, manifest: Manifest) -> dict[str, Any]:
    linkage, points, outcome = model.search.clusters
    clusters = ClusterView(linkage, points, outcome, table_rate=examples.outcome.mean())
    return {
        "back_test_chart": charts.back_test(manifest.back_test) if manifest.back_test else None,
        "search": model.search,
        "search_chart": charts.search(*zip(*model.search.progress, strict=True)),
        "clusters": clusters,
        "dendrogram_chart": charts.dendrogram(clusters.joins, clusters.leaves),
        "components_chart": charts.components(clusters.cells, clusters.centres, clusters.variance),
    }


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("staffcast_training.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "percent": "{:.0%}".format,
        "thousands": "{:,.0f}".format,
        "rate": format_rate,
        "ratio": format_ratio,
        "day": _day,
        "count_of": count_of,
    }
    templates.globals |= {
        "METRICS": METRICS,
        "BASELINES": BASELINES,
        "SMALLEST_GROUP": SMALLEST_GROUP,
    }
    return templates


def _day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
