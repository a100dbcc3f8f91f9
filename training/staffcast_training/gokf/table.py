"""Views of the examples that the search and the trees share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from staffcast.schema.fields import Category, Field
from staffcast_training.examples import Examples, Rows

MOST_INDICATORS = 400  # for all categories together
FARTHEST = 4  # standard deviations
FEWEST_SAMPLED = 10  # of each outcome


def categories(fields: Sequence[Field]) -> list[int]:
    return [column for column, field in enumerate(fields) if isinstance(field, Category)]


def numbers(fields: Sequence[Field]) -> list[int]:
    return [column for column, field in enumerate(fields) if not isinstance(field, Category)]


def label_counts(fields: Sequence[Field]) -> list[int]:
    """How many codes each category has, the unseen among them. A number has none."""
    return [field.unseen + 1 if isinstance(field, Category) else 0 for field in fields]


def dense(fields: Sequence[Field]) -> Any:
    """An encoder to blank-free features of like scale. It never looks at the outcome."""
    standardise = make_pipeline(
        SimpleImputer(strategy="median", keep_empty_features=True),
        StandardScaler(),
        FunctionTransformer(np.clip, kw_args={"min": -FARTHEST, "max": FARTHEST}),
    )
    one_hot = OneHotEncoder(
        min_frequency=3,
        max_categories=_most_levels(fields),
        handle_unknown="ignore",
        sparse_output=False,
        dtype=np.float32,
    )
    return ColumnTransformer(
        [
            ("numbers", standardise, numbers(fields)),
            ("blanks", MissingIndicator(error_on_new=False), numbers(fields)),
            ("codes", one_hot, categories(fields)),
        ]
    )


def dense_width(fields: Sequence[Field]) -> int:
    """About how many features `dense` makes."""
    most = _most_levels(fields)
    return sum(min(f.unseen + 1, most) if isinstance(f, Category) else 1 for f in fields)


def sample_rows(examples: Examples, most: int, seed: int) -> Rows:
    """About `most` rows at random, in order. A rare outcome is never missed altogether."""
    rows = np.random.default_rng(seed).permutation(len(examples))
    assured = [rows[examples.outcome[rows] == side][:FEWEST_SAMPLED] for side in (0, 1)]
    return np.unique(np.concatenate([rows[:most], *assured]))


def _most_levels(fields: Sequence[Field]) -> int:
    """The highest cap on each field's indicators that keeps them all within the limit."""
    levels = np.array([field.unseen + 2 for field in fields if isinstance(field, Category)])
    caps = range(MOST_INDICATORS, 3, -1)
    return next((cap for cap in caps if np.minimum(levels, cap).sum() <= MOST_INDICATORS), 3)
