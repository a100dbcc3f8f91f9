"""CatBoost as a member of the teacher. It alone learns from combinations of categories."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin

from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Field
from staffcast.values.odds import Floats
from staffcast_training.gokf.table import categories

# On other tables it is slow, and the other members do as well.
FEWEST_CATEGORY_COLUMNS, LEAST_CATEGORY_SHARE, MOST_ROWS = 8, 0.4, 4000


def suits(fields: Sequence[Field], rows: int) -> bool:
    fewest = max(FEWEST_CATEGORY_COLUMNS, LEAST_CATEGORY_SHARE * len(fields))
    return len(categories(fields)) >= fewest and rows <= MOST_ROWS


class Combinations(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Takes encoded fields, of which the `coded` ones are categories."""

    def __init__(self, coded: list[int], seed: int) -> None:
        self.coded, self.seed = coded, seed

    def fit(self, matrix: Matrix, outcome: NDArray[np.int8]) -> Self:
        from catboost import CatBoostClassifier  # it takes a second, which most tables can save

        self.booster_ = CatBoostClassifier(
            iterations=400,
            learning_rate=0.04,
            cat_features=self.coded,
            random_seed=self.seed,
            thread_count=1,
            logging_level="Silent",
            allow_writing_files=False,
        ).fit(self._table(matrix), outcome)
        return self

    def predict_proba(self, matrix: Matrix) -> Floats:
        return np.asarray(self.booster_.predict_proba(self._table(matrix), thread_count=1))

    def _table(self, matrix: Matrix) -> Any:
        """CatBoost takes categories as integers only, so the columns need types of their own."""
        import pandas

        table = pandas.DataFrame(matrix)
        table[self.coded] = np.nan_to_num(matrix[:, self.coded], nan=-1).astype(np.int32)
        return table
