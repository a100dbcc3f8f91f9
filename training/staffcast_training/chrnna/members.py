"""The classifiers that the teacher blends, from the stiffest to the most flexible.

Each takes (rows, ratings) levels from 1 to 5, with no blanks.
"""

from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.cluster import FeatureAgglomeration
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from staffcast.schema.encoder import Matrix
from staffcast_training.chrnna.pairs import agreements, pair_differences
from staffcast_training.teacher import Member

Features = Callable[[Matrix], Matrix]

_FULL_EFFORT_ROWS = 1000
_LARGE_ROWS = 10_000
_THEMES = 5  # as many as the paper has groups
_THEME_WEIGHT = 3  # beside single ratings, so that the penalty holds themes back less


def rating_members(rows: int, ratings: int, seed: int) -> list[Member]:
    """Small tables get fewer trees. Large ones add members that need many rows to be of use."""
    effort = min(1, rows / _FULL_EFFORT_ROWS)

    def boosting(rounds: int, rate: float, leaves: int, **settings: float) -> Any:
        fewer = max(effort, 0.25)
        return HistGradientBoostingClassifier(
            max_iter=round(rounds * fewer),
            learning_rate=rate / fewer**0.5,
            max_leaf_nodes=leaves,
            early_stopping=False,
            random_state=seed,
            **settings,
        )

    def forest(leaf: int, share: float) -> Any:
        return ExtraTreesClassifier(
            max(20, round(80 * effort)),
            criterion="entropy",
            min_samples_leaf=leaf,
            max_features=share,
            random_state=seed,
        )

    themes = make_pipeline(
        StandardScaler(),
        FeatureAgglomeration(min(_THEMES, ratings // 2)),
        FunctionTransformer(_with_imbalances),
    )
    sparse = LogisticRegression(C=0.06, l1_ratio=1, solver="liblinear", random_state=seed)
    deep = boosting(120, 0.08, 12, min_samples_leaf=5, max_features=0.15, l2_regularization=2)
    members = [
        Member(make_pipeline(StandardScaler(), LogisticRegression(C=0.005))),
        Member(make_pipeline(StandardScaler(), LogisticRegression(C=0.05))),
        Member(make_pipeline(make_union(themes, StandardScaler()), LogisticRegression(C=0.005))),
        Member(_on([_steps], LogisticRegression(C=0.02))),
        Member(_on([_steps, _wide_gaps], sparse), most_rows=20_000),
        Member(boosting(200, 0.1, 2)),
        Member(boosting(120, 0.04, 8, max_features=0.2, l2_regularization=10)),
        Member(_on([agreements], deep), most_rows=50_000),
        Member(_on([_overview, _stretches], forest(leaf=5, share=0.2)), most_rows=30_000),
        Member(_on([agreements], forest(leaf=2, share=0.1)), most_rows=30_000),
    ]
    if rows > _LARGE_ROWS:
        larger = boosting(400, 0.08, 48, max_features=0.3, l2_regularization=2)
        members.append(Member(larger, most_rows=500_000))
        network = MLPClassifier(
            (128, 64), alpha=0.03, learning_rate_init=0.003, max_iter=15, random_state=seed
        )
        members.append(Member(make_pipeline(StandardScaler(), network)))
    return members


def _on(features: list[Features], model: Any) -> Any:
    """The model, on the centred levels and these features of them."""
    return make_pipeline(FunctionTransformer(partial(_derive, features)), model)


def _derive(features: list[Features], levels: Matrix) -> Matrix:
    return np.hstack([levels - 3, *(derive(levels) for derive in features)], dtype=np.float32)


def _steps(levels: Matrix) -> Matrix:
    """How far each step up has been climbed, so that every step gets its own effect."""
    return np.hstack([np.clip(levels - step, 0, 1) for step in range(1, 5)])


def _wide_gaps(levels: Matrix) -> Matrix:
    """Whether one rating stands two levels above another, either way round."""
    differences = levels @ pair_differences(levels.shape[1])
    return np.asarray(np.clip(np.hstack([differences, -differences]) - 1, 0, 1))


def _with_imbalances(themes: Matrix) -> Matrix:
    """With |a - b| beside a and b, a linear model can follow the weaker of two themes."""
    imbalances = (np.abs(one - other) for one, other in combinations(themes.T, 2))
    return _THEME_WEIGHT * np.column_stack([themes, *imbalances])


def _overview(levels: Matrix) -> Matrix:
    """What trees find hard to see: a row's overall level, its spread and its extremes."""
    shares = (np.mean(levels > step + 0.5, axis=1) for step in range(1, 5))
    spread = levels.mean(axis=1), levels.std(axis=1), levels.min(axis=1), levels.max(axis=1)
    return np.column_stack([*spread, *shares])


def _stretches(levels: Matrix) -> Matrix:
    """Sums of two and three neighbours, and of their good marks: a form keeps a theme together."""
    sums = []
    for values in (levels, np.clip(levels - 3, 0, 1)):
        twos = values[:, :-1] + values[:, 1:]
        sums += [twos, twos[:, :-1] + values[:, 2:]]
    return np.hstack(sums)
