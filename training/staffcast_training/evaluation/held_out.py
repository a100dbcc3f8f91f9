"""The trial: a model fitted without some rows is scored on them, beside the baselines."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from staffcast.bundle.manifest import Cutoffs, Evaluation
from staffcast.tasks import Task
from staffcast_training.evaluation.baselines import LOGISTIC, MAJORITY, logistic, majority
from staffcast_training.evaluation.cutoffs import choose_cutoffs
from staffcast_training.evaluation.export import Export
from staffcast_training.evaluation.metrics import METRICS, Metrics, Ranking, interval, resamples
from staffcast_training.evaluation.skill import beats_chance, verdict
from staffcast_training.examples import Examples, Rows
from staffcast_training.fitted import Fitted, Probabilities

_DECIMALS = 4


@dataclass(frozen=True)
class Trial:
    fitted: Fitted
    validation: tuple[NDArray[np.int8], Probabilities]  # outcomes and out-of-fold scores
    follow_up: float | None
    cutoffs: Cutoffs
    test_rows: Rows
    scores: Probabilities  # of the test rows, from model.onnx
    evaluation: Evaluation


def run_trial(
    task: Task,
    export: Export,
    examples: Examples,
    train_rows: Rows,
    test_rows: Rows,
    follow_up: float | None,
    seed: int,
) -> Trial:
    """The cutoffs are settled before the first test row is scored."""
    train, test = examples.take(train_rows), examples.take(test_rows)
    rows, out_of_fold = export.fitted.validation
    validation = train.outcome[rows], out_of_fold
    cutoffs = choose_cutoffs(*validation, follow_up)
    scores = export.probabilities(test.select(export.fitted.columns).matrix)
    evaluation = evaluate(task, train, test, scores, cutoffs, follow_up, seed)
    return Trial(export.fitted, validation, follow_up, cutoffs, test_rows, scores, evaluation)


def evaluate(
    task: Task,
    train: Examples,
    test: Examples,
    scores: Probabilities,
    cutoffs: Cutoffs,
    follow_up: float | None,
    seed: int,
) -> Evaluation:
    """`scores` are for the `test` rows, from a model that saw only the `train` rows."""
    model = Ranking(test.outcome, scores, cutoffs.yes)
    baselines = {MAJORITY: majority(train, test), LOGISTIC: logistic(train, test, follow_up, seed)}
    draws, leads = [], []
    for resample in resamples(test.groups, test.outcome, seed):
        draws.append(model.metrics(resample))
        leads.append(draws[-1]["roc_auc"] - baselines[LOGISTIC].metrics(resample)["roc_auc"])
    metrics = model.metrics()
    has_skill = beats_chance(test.outcome, scores, test.groups)
    intervals = {name: interval([draw[name] for draw in draws]) for name in METRICS}
    base_rate, highest_auc = float(test.outcome.mean()), intervals["roc_auc"][1]
    return Evaluation(
        has_skill=has_skill,
        verdict=verdict(task, has_skill, metrics, base_rate, interval(leads), highest_auc),
        test_rows=len(test),
        metrics=_rounded(metrics),
        intervals={
            name: (round(low, _DECIMALS), round(high, _DECIMALS))
            for name, (low, high) in intervals.items()
        },
        baselines={name: _rounded(baseline.metrics()) for name, baseline in baselines.items()},
    )


def _rounded(metrics: Metrics) -> Metrics:
    return {name: round(value, _DECIMALS) for name, value in metrics.items()}
