"""Several kinds of model, each tuned by cross-validation, blended on their out-of-fold scores."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from staffcast.cpus import available_cpus
from staffcast.schema.encoder import Matrix
from staffcast_training.examples import Examples
from staffcast_training.gokf.fitness import log_losses, prior
from staffcast_training.gokf.grasshopper import Floats
from staffcast_training.gokf.table import dense

FOREST_ROWS = 10_000
EVENNESS = 10.0  # how hard the weights are pulled towards equal shares
LEAST_WEIGHT = 0.01  # so that a table with no signal still gives a ranking, not one tie
SUREST = 0.002


class Ladder(NamedTuple):
    """A model, and values of one setting that make it more and more flexible."""

    model: Any
    setting: str
    values: Sequence[float]


class Member(NamedTuple):
    chosen: Ladder  # with one value
    models: list[Any]  # one for each fold
    out_of_fold: Floats  # (rows,) log-odds


@dataclass(frozen=True)
class Blend:
    """log-odds = intercept + the sum over members of weight * the mean of its folds' log-odds."""

    encoder: Any
    members: list[Member]
    weights: Floats
    intercept: float

    @property
    def out_of_fold(self) -> Floats:
        return self._mix([member.out_of_fold for member in self.members])

    def scores(self, matrix: Matrix) -> Floats:
        features = self.encoder.transform(matrix)
        return self._mix(
            [
                np.mean(_in_threads(lambda model: _scores(model, features), member.models), axis=0)
                for member in self.members
            ]
        )

    def _mix(self, scores: list[Floats]) -> Floats:
        return self.intercept + self.weights @ np.array(scores)


def ladders(rows: int, seed: int) -> list[Ladder]:
    """No one kind serves every table: some are additive, some all interaction."""
    forest = ExtraTreesClassifier(60, max_features=0.3, random_state=seed)
    if rows > FOREST_ROWS:
        forest.set_params(bootstrap=True, max_samples=FOREST_ROWS / rows)
    rounds = (20, 40, 80, 160, 320)
    return [
        Ladder(_linear(), "C", (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3)),
        Ladder(_boosted(seed, leaves=2, rate=0.25), "max_iter", (*rounds, 640)),
        Ladder(_boosted(seed, leaves=6, rate=0.1), "max_iter", rounds),
        Ladder(_boosted(seed, leaves=24, rate=0.08), "max_iter", rounds),
        Ladder(forest, "min_samples_leaf", (16, 4, 1)),
    ]


def quick_ladders(seed: int) -> list[Ladder]:
    """Enough to compare sets of columns."""
    return [
        Ladder(_linear(), "C", [0.1]),
        Ladder(_boosted(seed, leaves=12, rate=0.2), "max_iter", [40]),
    ]


def fit_blend(examples: Examples, ladders: Sequence[Ladder], folds: int, seed: int) -> Blend:
    encoder = dense(examples)
    features = encoder.fit_transform(examples.matrix)
    splits = list(examples.folds(folds, seed))
    members = [_climb(ladder, features, examples.outcome, splits) for ladder in ladders]
    scores = np.array([member.out_of_fold for member in members])
    return Blend(encoder, members, *_weigh(scores, examples.outcome))


def _linear() -> Any:
    return LogisticRegression(solver="newton-cholesky", warm_start=True)


def _boosted(seed: int, *, leaves: int, rate: float) -> Any:
    return HistGradientBoostingClassifier(
        learning_rate=rate,
        max_leaf_nodes=leaves,
        min_samples_leaf=10,
        l2_regularization=3,
        max_features=0.5,
        max_bins=127,
        early_stopping=False,
        warm_start=True,
        random_state=seed,
    )


def _climb(ladder: Ladder, features: Matrix, outcome: Any, splits: list[Any]) -> Member:
    """Take the ladder's values in turn for as long as the out-of-fold loss falls."""
    best, lowest = None, np.inf
    models = [ladder.model] * len(splits)
    for value in ladder.values:
        scores = np.empty(len(outcome))

        def fit(fold):
            train, valid = splits[fold]
            model = deepcopy(models[fold]).set_params(**{ladder.setting: value})
            scores[valid] = _scores(model.fit(features[train], outcome[train]), features[valid])
            return model

        models = _in_threads(fit, range(len(splits)))
        loss = log_losses(outcome, scores).mean()
        if loss >= lowest:
            break
        best, lowest = Member(ladder._replace(values=[value]), models, scores), loss
    return best


def _scores(model: Any, features: Matrix) -> Floats:
    if hasattr(model, "decision_function"):
        return model.decision_function(features)
    return logit(model.predict_proba(features)[:, 1].clip(SUREST, 1 - SUREST))


def _in_threads(work, items):
    def alone(item):
        with threadpool_limits(1, "openmp"):
            return work(item)

    with ThreadPoolExecutor(available_cpus()) as pool:
        return list(pool.map(alone, items))


def _weigh(scores: Floats, outcome: NDArray[np.int8]) -> tuple[Floats, float]:
    """Logistic regression on (members, rows) log-odds, which also calibrates the blend."""
    base, even = prior(outcome), 1 / len(scores)
    design = np.vstack([scores - base, np.ones(len(outcome))])

    def loss_and_slope(terms: Floats) -> tuple[float, Floats]:
        mixed, uneven = terms @ design, np.append(terms[:-1] - even, 0)
        loss = log_losses(outcome, mixed).sum() + EVENNESS * uneven @ uneven
        return loss, design @ (expit(mixed) - outcome) + 2 * EVENNESS * uneven

    bounds = [(LEAST_WEIGHT, None)] * len(scores) + [(None, None)]
    terms = minimize(loss_and_slope, [even] * len(scores) + [base], jac=True, bounds=bounds).x
    return terms[:-1], float(terms[-1] - base * terms[:-1].sum())
