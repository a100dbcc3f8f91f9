"""The members of the teacher for dated tables.

What holds next year is mostly smooth, so the members are additive models and cautious trees. They
learn who leaves within a year, and never which year it was: that is the level's job.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier

from staffcast.schema.encoder import Matrix
from staffcast.values.odds import Floats
from staffcast_training.additive import Additive
from staffcast_training.boosting.facts import Facts, Tables
from staffcast_training.boosting.trees import on_grid
from staffcast_training.examples import Examples
from staffcast_training.gokf.table import label_counts, numbers
from staffcast_training.teacher import Outcome

Opinion = Callable[[Matrix], Floats]  # (rows, fields) to (rows,) log-odds

# What the members are trusted with until later dates say otherwise, and how firmly.
_PRIOR_WEIGHTS = np.array([0.08, 0.14, 0.14, 0.24, 0.28, 0.12])
_PRIOR_FIRMNESS = 40.0

_STIFFNESS = 6  # of the member that expects teams to change
_RATE_FOLDS = 5
_LEAF_ROWS = 16
_SUREST = 0.998  # a forest can say exactly 0


class Panel:
    def __init__(self, examples: Examples, seed: int) -> None:
        assert examples.windows
        facts, weights = Facts(examples), examples.weights()
        exits = examples.outcome.sum() / examples.windows.overlap
        rounds = int(np.clip(3 * np.sqrt(exits), 30, 110))
        leaf = int(_LEAF_ROWS * examples.windows.overlap)
        shallow = _booster(seed, leaf, leaves=6, rounds=rounds, rate=0.08)
        deep, other = (
            _booster(seed + n, leaf, leaves=32, rounds=rounds, rate=0.045) for n in (1, 2)
        )
        forest = ExtraTreesClassifier(
            24, min_samples_leaf=leaf, max_features=0.5, random_state=seed
        )
        self._members = [
            _additive(examples, facts, weights, stiffness=1),
            _additive(examples, facts, weights, stiffness=_STIFFNESS),
            _trees(examples, facts, weights, shallow, seed),
            # One member forgets twice as fast.
            _trees(examples, facts, weights * examples.windows.recency, deep, seed + 1),
            _trees(examples, facts, weights, other, seed + 2, sees_peers=True),
            _trees(examples, facts, weights, forest, seed + 3, sees_peers=True),
        ]

    def opinions(self, matrix: Matrix) -> Floats:
        """(rows, members) log-odds."""
        return np.column_stack([member(matrix) for member in self._members])


def quick_opinion(examples: Examples, seed: int) -> Opinion:
    """Good enough to compare sets of columns."""
    facts, weights = Facts(examples), examples.weights()
    additive = _additive(examples, facts, weights, stiffness=2)
    booster = _booster(seed, _LEAF_ROWS, leaves=16, rounds=25, rate=0.18)
    trees = _trees(examples, facts, weights, booster, seed)
    return lambda matrix: (additive(matrix) + 2 * trees(matrix)) / 3


def weigh(periods: Sequence[tuple[Floats, Outcome, float]]) -> Floats:
    """(members,) weights, from each later period's opinions, outcomes and importance.

    Each period has an intercept of its own. The weights' sum is free, and calibrates the blend.
    """
    prior, members = _PRIOR_WEIGHTS, len(_PRIOR_WEIGHTS)
    if not periods:
        return prior

    def loss_and_gradient(unknowns: Floats) -> tuple[float, Floats]:
        weights, gradient = unknowns[:members], np.zeros(len(unknowns))
        loss = _PRIOR_FIRMNESS * ((weights - prior) ** 2).sum() / 2
        gradient[:members] = _PRIOR_FIRMNESS * (weights - prior)
        for place, (opinions, outcome, importance) in enumerate(periods, members):
            centred = opinions - opinions.mean(axis=0)
            log_odds = centred @ weights + unknowns[place]
            loss += importance * (np.logaddexp(0, log_odds) - outcome * log_odds).sum()
            errors = importance * (expit(log_odds) - outcome)
            gradient[:members] += errors @ centred
            gradient[place] = errors.sum()
        return loss, gradient

    start = np.append(prior, [opinions.mean() for opinions, _, _ in periods])
    bounds = [(0, None)] * members + [(None, None)] * len(periods)
    return np.asarray(minimize(loss_and_gradient, start, jac=True, bounds=bounds).x[:members])


def _additive(examples: Examples, facts: Facts, weights: Floats, stiffness: float) -> Opinion:
    def features(matrix: Matrix) -> Matrix:
        derived = [*facts.ratios(matrix), *facts.team_sizes(matrix)]
        return np.column_stack([matrix, *derived]).astype(np.float32)

    learnt = features(examples.matrix)
    labels = label_counts(examples.fields) + [0] * (learnt.shape[1] - len(examples.fields))
    model = Additive(learnt, labels, examples.outcome.astype(np.float64), weights, stiffness)
    return lambda matrix: model.log_odds(features(matrix))


def _trees(
    examples: Examples,
    facts: Facts,
    weights: Floats,
    model: Any,
    seed: int,
    *,
    sees_peers: bool = False,
) -> Opinion:
    """A category is shown as its rate of leaving, in which a row's own person has no part."""
    if np.ptp(examples.outcome) == 0:
        return lambda matrix: np.zeros(len(matrix))
    plain = numbers(examples.fields)

    def features(matrix: Matrix, rates: Tables) -> Matrix:
        derived = [*facts.ratios(matrix), *facts.team_sizes(matrix), *facts.look_up(rates, matrix)]
        if sees_peers:
            derived += facts.against_peers(matrix)
        return np.column_stack([matrix[:, plain], *derived]).astype(np.float32)

    rates = facts.rates(weights)
    learnt = features(examples.matrix, rates)
    for _, own in examples.folds(_RATE_FOLDS, seed):
        of_others = weights.copy()
        of_others[own] = 0
        learnt[own] = features(examples.matrix[own], facts.rates(of_others))
    learnt[:, np.isnan(learnt).all(axis=0)] = 0  # scikit-learn cannot bin an empty column
    model.fit(on_grid(learnt), examples.outcome, weights)
    return lambda matrix: logit(
        model.predict_proba(features(matrix, rates))[:, 1].clip(1 - _SUREST, _SUREST)
    )


def _booster(seed: int, leaf_rows: int, *, leaves: int, rounds: int, rate: float) -> Any:
    return HistGradientBoostingClassifier(
        learning_rate=rate,
        max_iter=rounds,
        max_leaf_nodes=leaves,
        min_samples_leaf=leaf_rows,
        l2_regularization=10,
        max_features=0.4,
        early_stopping=False,
        random_state=seed,
    )
