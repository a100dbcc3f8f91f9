"""Gathers the figures and drawings, and fills in the templates."""

from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from staffcast.analysis.bias.tables import FAVOURABLE, Scored, format_rate, format_ratio
from staffcast.inference.predictor import Predictor
from staffcast.tasks import SMALLEST_GROUP
from staffcast_training.dataset import Dataset
from staffcast_training.evaluation.baselines import BASELINES
from staffcast_training.evaluation.held_out import Trial
from staffcast_training.evaluation.metrics import METRICS, Ranking
from staffcast_training.evaluation.skill import WORDS
from staffcast_training.examples import Examples
from staffcast_training.report import charts, views
from staffcast_training.report.clusters import ClusterView

REPORT_FILE = "report.html"

_MOST_INPUT_VIEWS = 36


def render_report(predictor: Predictor, dataset: Dataset, trial: Trial) -> str:
    """`predictor` is the published model. Held-out figures come from the trial's."""
    manifest, cutoffs = predictor.manifest, trial.cutoffs
    inputs = dataset.examples.select(trial.fitted.columns)
    test = dataset.examples.take(trial.test_rows)
    scored = Scored(
        trial.scores, cutoffs.yes, FAVOURABLE[manifest.task], test.outcome.astype(float)
    )
    drivers = views.drivers(predictor, inputs)
    grade, _, evidence = manifest.evaluation.verdict.partition(". ")
    words = WORDS[manifest.task]
    own = _attrition if manifest.task == "attrition" else _performance
    return (
        _templates()
        .get_template(f"{manifest.task}.html")
        .render(
            manifest=manifest,
            evaluation=manifest.evaluation,
            digest=predictor.bundle.digest,
            dataset=dataset,
            words=words,
            follow_up=trial.follow_up,
            grade=grade,
            evidence=evidence,
            tone="bad"
            if not manifest.evaluation.has_skill
            else "weak"
            if grade == "Weak skill"
            else "good",
            base_rate=test.outcome.mean(),
            answered_yes=scored.yes.mean(),
            confusion=views.confusion(test.outcome, scored.yes),
            bands=views.outcome_by_band(test, trial.scores, cutoffs),
            drivers=drivers,
            health=[field.header for field in manifest.inputs if "health" in field.name.split("_")],
            audit=views.audit(dataset, inputs, trial.test_rows, scored, manifest.trained_at.date()),
            **_held_out_charts(test, scored, words.who),
            **own(trial.fitted, dataset.examples, drivers),
        )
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


def _performance(model: Any, examples: Examples, drivers: list[views.Bar]) -> dict[str, Any]:
    return {
        "learning_curve": model.learning_curve,
        "learning_chart": charts.learning_curve(*zip(*model.learning_curve, strict=True)),
        "group_weights": views.group_weights(examples.fields, drivers),
    }


def _attrition(model: Any, examples: Examples, drivers: list[views.Bar]) -> dict[str, Any]:
    clusters = ClusterView(*model.search.clusters)
    headers = [field.header for field in examples.fields]
    by_weight = list(dict.fromkeys([*(bar.label for bar in drivers), *headers]))
    return {
        "leavers": {
            header: views.outcome_by_input(examples, headers.index(header))
            for header in by_weight[:_MOST_INPUT_VIEWS]
        },
        "search": model.search,
        "search_chart": charts.search(*zip(*model.search.progress, strict=True)),
        "clusters": clusters.leaves,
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
        "thousands": "{:,}".format,
        "rate": format_rate,
        "ratio": format_ratio,
    }
    templates.globals |= {
        "METRICS": METRICS,
        "BASELINES": BASELINES,
        "SMALLEST_GROUP": SMALLEST_GROUP,
    }
    return templates
