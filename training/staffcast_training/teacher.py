"""A blend of unlike classifiers: too slow to serve, but a smaller model can learn from it.

    log-odds(x) = intercept + sum over members m of weight_m * log-odds_m(x),  weight_m >= 0

The weights are fitted on out-of-fold predictions, so a member that overfits gets none.
"""

import warnings
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from threadpoolctl import threadpool_limits

from staffcast.cpus import available_cpus
from staffcast.schema.encoder import Matrix
from staffcast.values.odds import Floats
from staffcast_training.examples import Rows
from staffcast_training.fitted import Probabilities

Outcome = NDArray[np.int8]
Fold = tuple[Rows, Rows]
Job = TypeVar("Job")
Result = TypeVar("Result")

_SUREST = 0.998  # a forest can say exactly 0 or 1, whose log-odds are infinite
_WEIGHT_PENALTY = 10.0  # shares weight among like members, and tempers a small table's blend
_LEAST_WEIGHT = 0.02  # below this a member is not worth its time
_PIECE_ROWS = 20_000


class Member(NamedTuple):
    model: Any  # an unfitted scikit-learn classifier
    most_rows: int = 100_000  # it learns from a sample of a larger table


class Profiles(NamedTuple):
    matrix: Matrix  # (profiles, columns)
    sources: Rows  # (profiles,); the real row that each one started from


@dataclass(frozen=True)
class Teacher:
    members: list[Member]  # those that earned a weight
    models: list[Any]  # the same, fitted
    weights: Floats  # (models,)
    intercept: float
    out_of_fold: Probabilities  # for the folds' validation rows, in the order of the rows
    by_fold: Sequence["Teacher"] = ()  # each owes nothing to its own fold's validation rows

    def predict(self, matrix: Matrix) -> Probabilities:
        pieces = np.array_split(matrix, 1 + len(matrix) // _PIECE_ROWS)
        return np.concatenate(side_by_side(self.predict_here, pieces))

    def refit(self, matrix: Matrix, outcome: Outcome, seed: int) -> "Teacher":
        """The same members and weights, on more rows."""
        models = side_by_side(lambda member: _fit(member, matrix, outcome, seed), self.members)
        return replace(self, models=models)

    def predict_here(self, matrix: Matrix) -> Probabilities:
        """On the caller's own thread."""
        log_odds = np.full(len(matrix), self.intercept)
        for model, weight in zip(self.models, self.weights, strict=True):
            log_odds += weight * _log_odds(model, matrix)
        return np.asarray(expit(log_odds))


def fit_teacher(
    members: Sequence[Member], matrix: Matrix, outcome: Outcome, folds: Iterable[Fold], seed: int
) -> Teacher:
    """Weigh the members over `folds`, which may cover only a sample, then fit them on every row."""
    folds = [(training, validation) for training, validation in folds if len(validation)]

    def validate(fold: Fold) -> tuple[list[Any], Floats]:
        """The members, and their (validation rows, members) log-odds."""
        training, validation = fold
        models = [_fit(one, matrix[training], outcome[training], seed) for one in members]
        return models, np.column_stack([_log_odds(model, matrix[validation]) for model in models])

    validated = side_by_side(validate, folds)
    opinions = np.concatenate([said for _, said in validated])
    rows = np.concatenate([validation for _, validation in folds])
    fold = np.repeat(np.arange(len(folds)), [len(validation) for _, validation in folds])

    # Each fold is blended with weights from the others, or the result would flatter the blend.
    by_fold = []
    for index, (models, said) in enumerate(validated):
        weights, intercept = _blend(opinions[fold != index], outcome[rows][fold != index])
        unseen, used = expit(said @ weights + intercept), weights > 0
        kept = [*compress(members, used)], [*compress(models, used)]
        by_fold.append(Teacher(*kept, weights[used], intercept, unseen))
    out_of_fold = np.concatenate([each.out_of_fold for each in by_fold])[np.argsort(rows)]

    weights, intercept = _blend(opinions, outcome[rows])
    chosen = [*compress(members, weights)]
    weighed = Teacher(chosen, [], weights[weights > 0], intercept, out_of_fold, by_fold)
    return weighed.refit(matrix, outcome, seed)


def invent_profiles(matrix: Matrix, count: int, seed: int, shares: Sequence[float]) -> Profiles:
    """Rows to ask a teacher about: copies of real ones, with a share of values from another row.

    No share should be zero: on its own training rows a forest only repeats their outcomes.
    """
    random = np.random.default_rng(seed)
    sources, donors = random.integers(len(matrix), size=(2, count))
    share = random.choice(shares, (count, 1))
    swapped = random.random((count, matrix.shape[1]), np.float32) < share
    return Profiles(np.where(swapped, matrix[donors], matrix[sources]), sources)


def _fit(member: Member, matrix: Matrix, outcome: Outcome, seed: int) -> Any:
    rows = np.random.default_rng(seed).permutation(len(matrix))[: member.most_rows]
    if np.ptp(outcome[rows]) == 0:  # a classifier refuses a fold with only one outcome
        return DummyRegressor().fit(matrix[rows], outcome[rows])
    return clone(member.model).fit(matrix[rows], outcome[rows])


def _log_odds(model: Any, matrix: Matrix) -> Floats:
    constant = isinstance(model, DummyRegressor)
    chance = model.predict(matrix) if constant else model.predict_proba(matrix)[:, 1]
    return np.asarray(logit(np.clip(chance, 1 - _SUREST, _SUREST)), np.float64)


def _blend(opinions: Floats, outcome: Outcome) -> tuple[Floats, float]:
    """Weights and intercept, found again without the members that were barely used."""
    weights, _ = _regress(opinions, outcome, allowed=[True] * opinions.shape[1])
    return _regress(opinions, outcome, allowed=list(weights >= _LEAST_WEIGHT))


def _regress(opinions: Floats, outcome: Outcome, allowed: list[bool]) -> tuple[Floats, float]:
    """Ridge logistic regression with no negative weight. `opinions` is (rows, members)."""
    design = np.column_stack([opinions, np.ones(len(outcome))])
    penalty = np.append(np.full(len(allowed), _WEIGHT_PENALTY), 0)

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        log_odds = design @ weights
        loss = np.sum(np.logaddexp(0, log_odds) - outcome * log_odds) + penalty @ weights**2 / 2
        return loss, design.T @ (expit(log_odds) - outcome) + penalty * weights

    bounds = [(0, None if use else 0) for use in allowed] + [(None, None)]
    best = minimize(loss_and_gradient, np.zeros(len(penalty)), jac=True, bounds=bounds).x
    return best[:-1], float(best[-1])


def side_by_side(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """One thread a job, so that sums come out the same however many cores there are."""
    # Some members stop early on purpose, and warn. scikit-learn swaps the warning filters in each
    # thread, so that one now and then slips through: `record` catches those.
    with threadpool_limits(1), warnings.catch_warnings(record=True, action="ignore"):
        # OpenMP's limit belongs to the thread that sets it.
        limit = (1, "openmp")
        with ThreadPoolExecutor(available_cpus(), "teacher", threadpool_limits, limit) as pool:
            return list(pool.map(work, jobs))
