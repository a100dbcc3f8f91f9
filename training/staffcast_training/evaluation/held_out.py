"""The trial: rows are scored by models that were fitted without them, beside the baselines."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from staffcast.bundle.manifest import Cutoffs, Evaluation
from staffcast.tasks import Task
from staffcast_training.evaluation.baselines import LOGISTIC, MAJORITY, Split, logistic, majority
from staffcast_training.evaluation.cutoffs import choose_cutoffs
from staffcast_training.evaluation.export import Export
from staffcast_training.evaluation.metrics import METRICS, Metrics, Ranking, interval, resamples
from staffcast_training.evaluation.skill import beats_chance, verdict
from staffcast_training.examples import Examples, Rows
from staffcast_training.fitted import Fitted, Probabilities
from staffcast_training.periods import over_lengths

# With fewer, luck in the split can move the AUC by a whole grade.
ENOUGH_TEST_ROWS = 1500

_DECIMALS = 4
_BASELINE_FOLDS = 5


@dataclass(frozen=True)
class Trial:
    fitted: Fitted
    validation: tuple[NDArray[np.int8], Probabilities]  # outcomes and out-of-fold scores
    follow_up: float | None
    cutoffs: Cutoffs
    test_rows: Rows  # the held-out rows, and then any that were scored out of fold
    scores: Probabilities  # of the test rows
    out_of_fold_rows: int
    evaluation: Evaluation


def run_trial(
    task: Task,
    export: Export,
    examples: Examples,
    train_rows: Rows,
    test_rows: Rows,
    follow_up: float | None,
    seed: int,
    *,
    may_pool: bool = False,
) -> Trial:
    """The cutoffs are settled before the first held-out row is scored.

    `may_pool` says that the validation rows are as fair a test as the held-out ones. They are then
    counted too, where the held-out ones are few.
    """
    fitted, train = export.fitted, examples.take(train_rows)
    rows, out_of_fold = fitted.validation
    validation = train.outcome[rows], out_of_fold
    cutoffs = choose_cutoffs(*validation, follow_up)

    splits = [(train_rows, test_rows)]
    scores = np.full(len(examples), np.nan)
    scores[test_rows] = export.probabilities(examples.take(test_rows).select(fitted.columns).matrix)
    if examples.windows:  # between uneven rosters, a window is not exactly one horizon long
        scores = over_lengths(scores, examples.windows.lengths)
    if may_pool and len(test_rows) < ENOUGH_TEST_ROWS:
        scores[train_rows[rows]] = out_of_fold
        splits += _folds_that_score(rows, train, train_rows, seed)
    tested = np.concatenate([scored for _, scored in splits])

    test = examples.take(tested)
    baselines = {
        MAJORITY: majority(train, test),
        LOGISTIC: logistic(examples, splits, fitted.columns, follow_up, seed),
    }
    return Trial(
        fitted=fitted,
        validation=validation,
        follow_up=follow_up,
        cutoffs=cutoffs,
        test_rows=tested,
        scores=scores[tested],
        out_of_fold_rows=len(tested) - len(test_rows),
        evaluation=evaluate(task, test, scores[tested], cutoffs, baselines, seed),
    )


def evaluate(
    task: Task,
    test: Examples,
    scores: Probabilities,
    cutoffs: Cutoffs,
    baselines: dict[str, Ranking],
    seed: int,
) -> Evaluation:
    """`scores` and `baselines` are for the `test` rows, from models that had not seen them."""
    model = Ranking(test.outcome, scores, cutoffs.yes)
    draws, leads = [], []
    for resample in resamples(test.groups, test.outcome, seed):
        draws.append(model.metrics(resample))
        leads.append(draws[-1]["roc_auc"] - baselines[LOGISTIC].metrics(resample)["roc_auc"])
    metrics = model.metrics()
    has_skill = beats_chance(test.outcome, scores, test.groups)
    intervals = {name: interval([draw[name] for draw in draws]) for name in METRICS}
    intervals = {
        name: (round(low, _DECIMALS), round(high, _DECIMALS))
        for name, (low, high) in intervals.items()
    }
    base_rate = float(test.outcome.mean())
    return Evaluation(
        has_skill=has_skill,
        verdict=verdict(task, has_skill, metrics, base_rate, interval(leads), intervals["roc_auc"]),
        test_rows=len(test),
        metrics=_rounded(metrics),
        intervals=intervals,
        baselines={name: _rounded(baseline.metrics()) for name, baseline in baselines.items()},
    )


def _folds_that_score(wanted: Rows, train: Examples, train_rows: Rows, seed: int) -> list[Split]:
    """Splits on which the baseline can score the `wanted` training rows out of fold too."""
    folds = [
        (train_rows[fitted], train_rows[np.intersect1d(scored, wanted)])
        for fitted, scored in train.folds(_BASELINE_FOLDS, seed)
        if np.ptp(train.outcome[fitted])
    ]
    return [(fitted, scored) for fitted, scored in folds if len(scored)]


def _rounded(metrics: Metrics) -> Metrics:
    return {name: round(value, _DECIMALS) for name, value in metrics.items()}
