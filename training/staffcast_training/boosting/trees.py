"""The estimator in gbt.joblib: scikit-learn's own parts only, so it loads without Staffcast."""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, TargetEncoder

from staffcast.schema.encoder import Matrix
from staffcast_training.examples import Examples
from staffcast_training.gokf.grasshopper import Floats
from staffcast_training.gokf.table import categories

STUMPS = 150
TREES = 80
LEAVES = 32
RATE = 0.25
GRID = 128  # distinct values per feature


def fit_paper_trees(examples: Examples, seed: int) -> Any:
    """scikit-learn's default gradient boosting, with categories as their codes, as published."""
    trees = GradientBoostingClassifier(random_state=seed)
    pipeline = _pipeline(len(examples.fields), [], trees)
    return pipeline.fit(examples.matrix, examples.outcome)


def distil(examples: Examples, profiles: Matrix, scores: Floats, seed: int) -> Any:
    """Boosted trees that give the (rows, fields) profiles these log-odds.

    Trees on one feature each come first, and cost next to nothing once they are merged. Deeper
    trees then learn what is left.
    """
    trees = HistGradientBoostingClassifier(
        interaction_cst="no_interactions",
        max_iter=STUMPS,
        max_leaf_nodes=4,
        learning_rate=0.5,
        l2_regularization=1,
        early_stopping=False,
        warm_start=True,
        random_state=seed,
    )
    pipeline = _pipeline(len(examples.fields), categories(examples.fields), trees)
    features = _on_grid(pipeline[:-1].fit(profiles, scores).transform(profiles))
    # A classifier learns a probability p from the row as a 1 of weight p and a 0 of weight 1 - p.
    twice, labels = np.tile(features, (2, 1)), np.repeat([1, 0], len(scores))
    weights = expit(np.concatenate([scores, -scores]))
    trees.fit(twice, labels, weights)
    trees.set_params(
        interaction_cst=None, max_iter=STUMPS + TREES, max_leaf_nodes=LEAVES, learning_rate=RATE
    )
    trees.fit(twice, labels, weights)
    return pipeline


def _pipeline(width: int, coded: list[int], trees: Any) -> Any:
    """Blanks become the median and a flag. Each `coded` category becomes its mean target."""
    numbers = [column for column in range(width) if column not in coded]
    features = [
        ("numbers", SimpleImputer(strategy="median", keep_empty_features=True), numbers),
        ("blanks", MissingIndicator(error_on_new=False), numbers),
        ("codes", TargetEncoder(target_type="continuous", smooth=0.0), coded),
    ]
    as_served = FunctionTransformer(np.asarray, kw_args={"dtype": np.float32})
    return Pipeline(
        [("features", ColumnTransformer(features)), ("float32", as_served), ("trees", trees)]
    )


def _on_grid(features: Floats) -> Floats:
    """Round to the nearest quantile: scikit-learn is very slow to bin many weighted values."""
    for values in features.T:
        grid = np.unique(values)
        if len(grid) > GRID:
            grid = np.unique(np.quantile(values, np.linspace(0, 1, GRID), method="nearest"))
            values[:] = grid[np.searchsorted((grid[:-1] + grid[1:]) / 2, values)]
    return features
