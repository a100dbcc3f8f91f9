"""What a model has to beat: always the majority, and the best of a few logistic regressions."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from staffcast.schema.fields import Category, Field
from staffcast_training.evaluation.cutoffs import choose_cutoffs
from staffcast_training.evaluation.metrics import Ranking
from staffcast_training.examples import Examples, Rows
from staffcast_training.fitted import Probabilities

MAJORITY = "majority"
LOGISTIC = "logistic_regression"
BASELINES = {LOGISTIC: "Logistic regression", MAJORITY: "Always the majority"}

# Past these, a linear model has long stopped improving.
_MOST_ROWS, _MOST_CELLS = 50_000, 3_000_000
_MANY_CATEGORIES = 20
_INVERSE_PENALTIES = (0.003, 0.03, 1.0)

Split = tuple[Rows, Rows]  # rows to learn from, and rows to score


def majority(train: Examples, test: Examples) -> Ranking:
    return Ranking(test.outcome, np.full(len(test), train.outcome.mean()), threshold=0.5)


def logistic(
    examples: Examples,
    splits: Sequence[Split],
    selected: Sequence[int],
    follow_up: float | None,
    seed: int,
) -> Ranking:
    """The variant that ranks the scored rows best, with a threshold by the model's own rule.

    Choosing on the scored rows favours the baseline, so a model that beats it has earned that.
    """
    most = min(_MOST_ROWS, _MOST_CELLS // len(examples.fields))
    parts = [(examples.take(one).sample(most, seed), examples.take(other)) for one, other in splits]
    outcome = np.concatenate([scored.outcome for _, scored in parts])
    variants = []
    # A regression that stops a little short of its optimum ranks just as well.
    with (
        threadpool_limits(1),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        for columns in _column_sets(examples.fields, selected):
            fits = [_fit(train.select(columns), scored.select(columns)) for train, scored in parts]
            for by_split in zip(*fits, strict=True):
                own, unseen = zip(*by_split, strict=True)
                variants.append((own[0], np.concatenate(unseen)))
    own_scores, scores = max(variants, key=lambda variant: roc_auc_score(outcome, variant[1]))
    return Ranking(outcome, scores, choose_cutoffs(parts[0][0].outcome, own_scores, follow_up).yes)


def _column_sets(fields: Sequence[Field], selected: Sequence[int]) -> list[tuple[int, ...]]:
    """Every column, those that the model chose, and all but the categories with many values."""
    everything = tuple(range(len(fields)))
    simple = tuple(
        column
        for column, field in enumerate(fields)
        if not isinstance(field, Category) or field.unseen <= _MANY_CATEGORIES
    )
    return sorted({everything, tuple(sorted(selected)), simple or everything})


def _fit(train: Examples, scored: Examples) -> Iterator[tuple[Probabilities, Probabilities]]:
    """For each penalty, the probabilities of the training rows and of the scored rows."""
    encoder = _encoder(train.fields)
    features = encoder.fit_transform(train.matrix.astype(np.float64))
    unseen = encoder.transform(scored.matrix.astype(np.float64))
    model = LogisticRegression(max_iter=200, warm_start=True)
    for inverse_penalty in _INVERSE_PENALTIES:
        model.set_params(C=inverse_penalty).fit(features, train.outcome)
        yield model.predict_proba(features)[:, 1], model.predict_proba(unseen)[:, 1]


def _encoder(fields: Sequence[Field]) -> Any:
    is_category = np.array([isinstance(field, Category) for field in fields])
    numbers = make_pipeline(
        SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True),
        StandardScaler(),
    )
    return make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), is_category), (numbers, ~is_category)
    )
