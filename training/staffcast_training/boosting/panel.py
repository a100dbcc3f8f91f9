"""The members of the teacher for dated tables.

What holds next year is mostly smooth, so the members are additive models and cautious trees. They
learn who leaves within a year, and never which year it was: that is the level's job.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier

from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Field
from staffcast.values.odds import Floats
from staffcast_training.additive import Additive
from staffcast_training.boosting.trees import on_grid
from staffcast_training.examples import Examples
from staffcast_training.gokf.table import categories, label_counts, numbers
from staffcast_training.money import is_money

Opinion = Callable[[Matrix], Floats]  # (rows, fields) to (rows,) log-odds

MEMBERS = 4

_STIFFNESS = 6  # of the member that expects teams to change
_MOST_AMOUNTS = 3
_RATE_FOLDS = 5
_RATE_SHRINKAGE = 30  # rows
_PULL_TO_EQUAL_WEIGHTS = 40.0


class Panel:
    def __init__(self, examples: Examples, seed: int) -> None:
        features = _Features(examples)
        rounds = int(np.clip(np.sqrt(examples.outcome.sum() / _overlap(examples)) * 3, 30, 110))
        self._members = [
            features.additive(stiffness=1),
            features.additive(stiffness=_STIFFNESS),
            features.trees(seed, leaves=6, rounds=rounds, rate=0.08),
            features.trees(seed + 1, leaves=32, rounds=rounds, rate=0.045),
        ]

    def opinions(self, matrix: Matrix) -> Floats:
        """(rows, members) log-odds."""
        return np.column_stack([member(matrix) for member in self._members])


def quick_opinion(examples: Examples, seed: int) -> Opinion:
    """Good enough to compare sets of columns."""
    features = _Features(examples)
    members = features.additive(stiffness=2), features.trees(seed, leaves=12, rounds=25, rate=0.2)
    return lambda matrix: (members[0](matrix) + members[1](matrix)) / 2


def weigh(periods: Sequence[tuple[Floats, Floats, float]]) -> Floats:
    """(members,) weights, from each later period's opinions, outcomes and importance.

    Each period has an intercept of its own. The weights' sum is free, and calibrates the blend.
    """
    equal = np.full(MEMBERS, 1 / MEMBERS)
    if not periods:
        return equal

    def loss_and_gradient(unknowns: Floats) -> tuple[float, Floats]:
        weights, gradient = unknowns[:MEMBERS], np.zeros(len(unknowns))
        loss = _PULL_TO_EQUAL_WEIGHTS * ((weights - equal) ** 2).sum() / 2
        gradient[:MEMBERS] = _PULL_TO_EQUAL_WEIGHTS * (weights - equal)
        for place, (opinions, outcome, importance) in enumerate(periods, MEMBERS):
            centred = opinions - opinions.mean(axis=0)
            log_odds = centred @ weights + unknowns[place]
            loss += importance * (np.logaddexp(0, log_odds) - outcome * log_odds).sum()
            errors = importance * (expit(log_odds) - outcome)
            gradient[:MEMBERS] += errors @ centred
            gradient[place] = errors.sum()
        return loss, gradient

    start = np.append(equal, [opinions.mean() for opinions, _, _ in periods])
    bounds = [(0, None)] * MEMBERS + [(None, None)] * len(periods)
    return np.asarray(minimize(loss_and_gradient, start, jac=True, bounds=bounds).x[:MEMBERS])


class _Features:
    """What the members are shown, beyond the columns: ratios of amounts, and facts about teams."""

    def __init__(self, examples: Examples) -> None:
        self._examples, self._weights = examples, examples.weights()
        self._outcome = examples.outcome.astype(np.float64)
        self._plain, self._coded = numbers(examples.fields), categories(examples.fields)
        self._labels = label_counts(examples.fields)
        amounts = _amounts(examples.fields, examples.matrix)
        self._pairs = list(combinations(amounts, 2))
        self._sizes = [self._totals(column, examples.matrix, None) for column in self._coded]

    def additive(self, stiffness: float) -> Opinion:
        def widened(matrix: Matrix) -> Matrix:
            return np.column_stack([matrix, *self._ratios(matrix), *self._team_sizes(matrix)])

        labels = [*self._labels, *[0] * (len(self._pairs) + len(self._coded))]
        values = widened(self._examples.matrix)
        model = Additive(values, labels, self._outcome, self._weights, stiffness)
        return lambda matrix: model.log_odds(widened(matrix))

    def trees(self, seed: int, *, leaves: int, rounds: int, rate: float) -> Opinion:
        """A category is shown as its rate of leaving, which no row's own person has a part in."""
        examples = self._examples
        rates = np.empty((len(self._coded), len(examples)))
        for others, own in examples.folds(_RATE_FOLDS, seed):
            tables = self._rate_tables(np.isin(np.arange(len(examples)), others))
            rates[:, own] = self._look_up(tables, examples.matrix[own])
        tables = self._rate_tables(np.ones(len(examples), np.bool_))

        def features(matrix: Matrix, rates: Floats) -> Matrix:
            derived = [*self._ratios(matrix), *self._team_sizes(matrix), *rates]
            return np.column_stack([matrix[:, self._plain], *derived]).astype(np.float32)

        if np.ptp(examples.outcome) == 0:
            return lambda matrix: np.zeros(len(matrix))
        booster = HistGradientBoostingClassifier(
            learning_rate=rate,
            max_iter=rounds,
            max_leaf_nodes=leaves,
            min_samples_leaf=int(20 * _overlap(examples)),
            l2_regularization=10,
            max_features=0.4,
            early_stopping=False,
            random_state=seed,
        )
        learnt = on_grid(features(examples.matrix, rates))
        learnt[:, np.isnan(learnt).all(axis=0)] = 0  # scikit-learn cannot bin an empty column
        booster.fit(learnt, examples.outcome, self._weights)
        return lambda matrix: booster.decision_function(
            features(matrix, self._look_up(tables, matrix))
        )

    def _ratios(self, matrix: Matrix) -> list[Matrix]:
        """Such as what was earned against the salary, which falls with unpaid leave."""
        sizes = np.log1p(np.abs(matrix))
        return [(sizes[:, one] - sizes[:, other]).clip(-3, 3) for one, other in self._pairs]

    def _team_sizes(self, matrix: Matrix) -> Matrix:
        return np.log1p(self._look_up(self._sizes, matrix)).astype(np.float32)

    def _rate_tables(self, rows: np.typing.NDArray[np.bool_]) -> list[Floats]:
        weights, matrix = self._weights * rows, self._examples.matrix
        excess = weights * (self._outcome - weights @ self._outcome / max(weights.sum(), 1e-9))
        return [
            self._totals(column, matrix, excess)
            / (self._totals(column, matrix, weights) + _RATE_SHRINKAGE)
            for column in self._coded
        ]

    def _totals(self, column: int, matrix: Matrix, amounts: Floats | None) -> Floats:
        """By category, and then for the blanks."""
        totals = np.bincount(self._codes(column, matrix), amounts, self._labels[column] + 1)
        return totals.astype(np.float64)

    def _look_up(self, tables: Sequence[Floats], matrix: Matrix) -> Floats:
        """(category columns, rows)."""
        pairs = zip(tables, self._coded, strict=True)
        found = [table[self._codes(column, matrix)] for table, column in pairs]
        return np.array(found).reshape(len(tables), len(matrix))

    def _codes(self, column: int, matrix: Matrix) -> np.typing.NDArray[np.intp]:
        return np.nan_to_num(matrix[:, column], nan=self._labels[column]).astype(np.intp)


def _amounts(fields: Sequence[Field], matrix: Matrix) -> list[int]:
    found = [at for at, field in enumerate(fields) if is_money(field, matrix[:, at])]
    return found[:_MOST_AMOUNTS]


def _overlap(examples: Examples) -> float:
    return examples.windows.overlap if examples.windows else 1
