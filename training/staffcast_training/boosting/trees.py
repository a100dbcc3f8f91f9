"""The estimator in gbt.joblib: scikit-learn's own parts only, so it loads without Staffcast."""

from typing import Any

import numpy as np
from scipy.special import entr, expit, logit
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, TargetEncoder

from staffcast.schema.encoder import Matrix
from staffcast.values.odds import Floats
from staffcast_training.additive import Additive
from staffcast_training.examples import Examples
from staffcast_training.gokf.table import categories, label_counts, numbers

SINGLE_FEATURE_TREES = 100
# These two bound the cost of serving, whatever the table.
DEEP_TREES = 100
MOST_LEAVES = 96
PROFILES_PER_LEAF = 600
# Boosting stops when PATIENCE trees lower the log loss by less than both of these.
PATIENCE = 5
LEAST_GAIN = 2e-4
LEAST_SHARE = 0.002  # of what the teacher knows, so that a faint signal is still learnt
PROFILE_WEIGHT = 30.0  # a teacher's probability says far more than one outcome does
GRID = 255  # distinct values per feature


def fit_published(examples: Examples, seed: int) -> Any:
    """scikit-learn's default gradient boosting, with each category as its code."""
    trees = GradientBoostingClassifier(random_state=seed)
    pipeline = _pipeline(list(range(len(examples.fields))), [], trees)
    return pipeline.fit(examples.matrix, examples.outcome)


def distil(
    examples: Examples,
    profiles: Matrix,
    scores: Floats,
    seed: int,
    least_share: float = LEAST_SHARE,
) -> Any:
    """Boosted trees that give the (rows, fields) profiles these log-odds.

    Trees on one feature each come first, and cost next to nothing once they are merged. Deep
    trees then learn what is left, and a simple teacher leaves them little to do.
    """
    least_gain = min(LEAST_GAIN, least_share * _information(expit(scores)))
    trees = HistGradientBoostingClassifier(
        interaction_cst="no_interactions",
        max_iter=SINGLE_FEATURE_TREES,
        max_leaf_nodes=4,
        learning_rate=0.5,
        l2_regularization=1,
        early_stopping=True,
        validation_fraction=None,  # the teacher's answers hold no noise to overfit
        n_iter_no_change=PATIENCE,
        tol=least_gain / 4,  # these trees are the cheap ones
        warm_start=True,
        random_state=seed,
    )
    pipeline = _pipeline(numbers(examples.fields), categories(examples.fields), trees)
    pipeline[:-1].fit(profiles, scores)
    _encode_by_effect(pipeline, examples, profiles, scores)
    features = on_grid(pipeline[:-1].transform(profiles))
    # A classifier learns a probability p from the row as a 1 of weight p and a 0 of weight 1 - p.
    twice, labels = np.tile(features, (2, 1)), np.repeat([1, 0], len(scores))
    weights = expit(np.concatenate([scores, -scores]))
    trees.fit(twice, labels, weights)
    trees.set_params(
        interaction_cst=None,
        max_iter=trees.n_iter_ + DEEP_TREES,
        max_leaf_nodes=int(np.clip(len(profiles) // PROFILES_PER_LEAF, 4, MOST_LEAVES)),
        learning_rate=0.25,
        tol=least_gain,
    )
    trees.fit(twice, labels, weights)
    return pipeline


def _encode_by_effect(pipeline: Any, examples: Examples, profiles: Matrix, scores: Floats) -> None:
    """Give each category its own effect on the scores, in place of its mean score.

    A mean also reflects who is in the category, which the trees would have to undo.
    """
    if not (coded := categories(examples.fields)):
        return
    weights = np.full(len(profiles), PROFILE_WEIGHT)
    terms = Additive(profiles, label_counts(examples.fields), expit(scores), weights).terms
    encoder = pipeline["features"].named_transformers_["codes"]
    effects = [
        terms[at].effects[terms[at].bins(codes)]
        for at, codes in zip(coded, encoder.categories_, strict=True)
    ]
    encoder.encodings_ = [effect - np.median(effect) for effect in effects]
    encoder.target_mean_ = 0.0  # for a code that no profile had


def shift_level(pipeline: Any, shift: float) -> None:
    """Add this to every log-odds, through the booster's starting value."""
    trees = pipeline["trees"]
    if isinstance(trees, GradientBoostingClassifier):
        chance = expit(logit(trees.init_.class_prior_[1]) + shift)
        trees.init_.class_prior_ = np.array([1 - chance, chance])
    else:
        trees._baseline_prediction += shift


def _information(chances: Floats) -> float:
    """How much lower the log loss is with these probabilities than with their mean."""
    both = np.stack([chances, 1 - chances])
    return max(0.0, float(entr(both.mean(axis=1)).sum() - entr(both).sum(axis=0).mean()))


def _pipeline(plain: list[int], coded: list[int], trees: Any) -> Any:
    """A blank number becomes the median and a flag. A `coded` value becomes one number."""
    features = [
        ("numbers", SimpleImputer(strategy="median", keep_empty_features=True), plain),
        ("blanks", MissingIndicator(error_on_new=False), plain),
        ("codes", TargetEncoder(target_type="continuous", smooth=0.0), coded),
    ]
    as_served = FunctionTransformer(np.asarray, kw_args={"dtype": np.float32})
    return Pipeline(
        [("features", ColumnTransformer(features)), ("float32", as_served), ("trees", trees)]
    )


def on_grid(features: Matrix) -> Matrix:
    """Round to the nearest quantile: scikit-learn is very slow to bin many weighted values."""
    for values in features.T:
        known = ~np.isnan(values)
        if len(np.unique(values[known])) > GRID:
            grid = np.unique(np.quantile(values[known], np.linspace(0, 1, GRID), method="nearest"))
            values[known] = grid[np.searchsorted((grid[:-1] + grid[1:]) / 2, values[known])]
    return features
