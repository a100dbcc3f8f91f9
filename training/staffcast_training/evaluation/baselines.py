"""What a model has to beat: always the majority, and logistic regression."""

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from staffcast.schema.fields import Category
from staffcast_training.evaluation.cutoffs import choose_cutoffs
from staffcast_training.evaluation.metrics import Ranking
from staffcast_training.examples import Examples

MAJORITY = "majority"
LOGISTIC = "logistic_regression"
BASELINES = {LOGISTIC: "Logistic regression", MAJORITY: "Always the majority"}

_MOST_ROWS = 50_000  # a linear model has long stopped improving


def majority(train: Examples, test: Examples) -> Ranking:
    return Ranking(test.outcome, np.full(len(test), train.outcome.mean()), threshold=0.5)


def logistic(train: Examples, test: Examples, follow_up: float | None, seed: int) -> Ranking:
    """Fitted on every usable column, with its threshold chosen by the model's own rule."""
    train = train.sample(_MOST_ROWS, seed)
    is_category = np.array([isinstance(field, Category) for field in train.fields])
    numbers = make_pipeline(
        SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True),
        StandardScaler(),
    )
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), is_category), (numbers, ~is_category)
    )
    model = make_pipeline(columns, LogisticRegression(max_iter=1000))
    model.fit(train.matrix.astype(np.float64), train.outcome)
    fitted, held_out = (
        model.predict_proba(part.matrix.astype(np.float64))[:, 1] for part in (train, test)
    )
    return Ranking(test.outcome, held_out, choose_cutoffs(train.outcome, fitted, follow_up).yes)
