"""What the teacher of a dated table is shown beyond the columns. All of it follows from them."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Tenure
from staffcast.values.odds import Floats
from staffcast_training.examples import Examples
from staffcast_training.gokf.table import categories, label_counts
from staffcast_training.money import is_money

Tables = list[Floats]  # for each category column, a number by category and then for the blanks

_MOST_AMOUNTS = 3
_MOST_PEER_GROUPS = 4
_MEAN_SHRINKAGE, _RATE_SHRINKAGE = 3, 30  # in rows


class Facts:
    """Each method gives a list of (rows,) features for a matrix of the examples' fields."""

    def __init__(self, examples: Examples) -> None:
        self._examples, fields, matrix = examples, examples.fields, examples.matrix
        self._coded, self._labels = categories(fields), label_counts(fields)
        amounts = [at for at, field in enumerate(fields) if is_money(field, matrix[:, at])]
        self._amounts = amounts[:_MOST_AMOUNTS]
        self._sizes = self._totals(np.ones(len(examples)))
        tenures = [at for at, field in enumerate(fields) if isinstance(field, Tenure)]
        self._usual = {at: self._means(_logged(matrix[:, at])) for at in [*self._amounts, *tenures]}

    def ratios(self, matrix: Matrix) -> list[Floats]:
        """Of two amounts, such as earnings to salary, which falls with unpaid leave."""
        amounts = [_logged(matrix[:, column]) for column in self._amounts]
        return [(one - other).clip(-3, 3) for one, other in combinations(amounts, 2)]

    def team_sizes(self, matrix: Matrix) -> list[Floats]:
        return [np.log1p(sizes) for sizes in self.look_up(self._sizes, matrix)]

    def against_peers(self, matrix: Matrix) -> list[Floats]:
        """Pay and tenure, against the mean of those who share a category."""
        return [
            _logged(matrix[:, column]) - usual
            for column, tables in self._usual.items()
            for usual in self.look_up(tables, matrix)[:_MOST_PEER_GROUPS]
        ]

    def rates(self, weights: Floats) -> Tables:
        """How far each category's share of leavers is above everyone's."""
        outcome = self._examples.outcome
        excess = weights * (outcome - weights @ outcome / max(weights.sum(), 1e-9))
        pairs = zip(self._totals(excess), self._totals(weights), strict=True)
        return [above / (rows + _RATE_SHRINKAGE) for above, rows in pairs]

    def look_up(self, tables: Sequence[Floats], matrix: Matrix) -> list[Floats]:
        return [table[codes] for table, codes in zip(tables, self._codes(matrix), strict=True)]

    def _means(self, values: Floats) -> Tables:
        known = ~np.isnan(values)
        overall = values[known].sum() / max(1, known.sum())
        pairs = zip(
            self._totals(np.nan_to_num(values - overall)), self._totals(known * 1.0), strict=True
        )
        return [overall + above / (rows + _MEAN_SHRINKAGE) for above, rows in pairs]

    def _totals(self, amounts: Floats) -> Tables:
        pairs = zip(self._codes(self._examples.matrix), self._coded, strict=True)
        return [
            np.bincount(codes, amounts, self._labels[at] + 1).astype(np.float64)
            for codes, at in pairs
        ]

    def _codes(self, matrix: Matrix) -> list[NDArray[np.intp]]:
        return [
            np.nan_to_num(matrix[:, at], nan=self._labels[at]).astype(np.intp) for at in self._coded
        ]


def _logged(values: Matrix) -> Floats:
    return np.log1p(np.abs(values).astype(np.float64))
