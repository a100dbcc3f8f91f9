"""The classifiers that the teacher blends, from the stiffest to the most flexible."""

from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler

from staffcast.schema.encoder import Matrix
from staffcast_training.teacher import Member

_FULL_EFFORT_ROWS = 1000
_LARGE_ROWS = 10_000


def rating_members(rows: int, ratings: int, seed: int) -> list[Member]:
    """Small tables get fewer trees. Large ones add members that need many rows to be of use."""
    effort = min(1, rows / _FULL_EFFORT_ROWS)
    # Its landmarks are rows, and a fold has fewer of those than the table.
    kernel = Nystroem(gamma=0.25 / ratings, n_components=min(300, rows // 2), random_state=seed)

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
            max(20, round(120 * effort)),
            criterion="entropy",
            min_samples_leaf=leaf,
            max_features=share,
            random_state=seed,
        )

    deep = boosting(300, 0.05, 16, min_samples_leaf=5, max_features=0.15, l2_regularization=2)
    members = [
        Member(make_pipeline(StandardScaler(), LogisticRegression(C=0.05))),
        Member(_on(_steps, LogisticRegression(C=0.02))),
        Member(make_pipeline(StandardScaler(), kernel, LogisticRegression(C=2))),
        Member(boosting(200, 0.1, 2)),
        Member(boosting(120, 0.04, 8, max_features=0.2, l2_regularization=10)),
        Member(_on(_peaks, deep)),
        Member(_on(_with_overview, forest(leaf=6, share=0.3)), most_rows=30_000),
        Member(forest(leaf=1, share=0.4), most_rows=30_000),
    ]
    if rows > _LARGE_ROWS:
        larger = boosting(400, 0.08, 48, max_features=0.3, l2_regularization=2)
        members.append(Member(larger, most_rows=500_000))
        network = MLPClassifier(
            (128, 64), alpha=0.03, learning_rate_init=0.003, max_iter=15, random_state=seed
        )
        members.append(Member(make_pipeline(StandardScaler(), network)))
    return members


def _on(features: Any, model: Any) -> Any:
    """Put each column on 0 to 4, as a level less one, and derive features from that."""
    return make_pipeline(MinMaxScaler((0, 4), clip=True), FunctionTransformer(features), model)


def _steps(levels: Matrix) -> Matrix:
    """The trend, and how far each step up has been climbed: every step gets its own effect."""
    return np.hstack([levels / 2 - 1, *(np.clip(levels - step, 0, 1) for step in range(4))])


def _peaks(levels: Matrix) -> Matrix:
    """The trend and a one-hot code, which a value between two levels shares between them."""
    codes = (np.maximum(0, 1 - np.abs(levels - level)) for level in range(5))
    return np.hstack([(levels - 2) / 1.3, *codes])


def _with_overview(levels: Matrix) -> Matrix:
    """Add what trees find hard to see: a row's overall level, its spread and its extremes."""
    shares = (np.mean(levels > step + 0.5, axis=1, dtype=np.float32) for step in range(4))
    spread = levels.mean(axis=1), levels.std(axis=1), levels.min(axis=1), levels.max(axis=1)
    return np.column_stack([levels, *spread, *shares])
