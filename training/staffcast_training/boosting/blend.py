"""The teacher that the default recipe's trees learn from.

No one kind of model serves every table: some are additive, some all interaction, and some are
best remembered by a forest. Cross-validation shares the weight among depths and kinds.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit
from sklearn.compose import make_column_transformer
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import FeatureUnion, make_pipeline
from sklearn.preprocessing import FunctionTransformer, SplineTransformer

from staffcast.schema.encoder import Matrix
from staffcast.values.odds import Floats
from staffcast_training.boosting import combinations
from staffcast_training.examples import Examples
from staffcast_training.gokf.table import categories, dense, numbers
from staffcast_training.teacher import Fold, Member, Teacher, fit_teacher, side_by_side

FOREST_ROWS = 10_000
CURVED_CELLS = 1_000_000  # rows times fields
SUREST = 1e-4
_PIECE_ROWS = 10_000


class Blend(NamedTuple):
    encoder: Any
    teacher: Teacher

    def scores(self, matrix: Matrix) -> Floats:
        """(rows,) log-odds for (rows, fields) inputs."""
        pieces = np.array_split(matrix, 1 + len(matrix) // _PIECE_ROWS)
        return np.concatenate(side_by_side(self.scores_here, pieces))

    def scores_here(self, matrix: Matrix) -> Floats:
        """The same, on the caller's own thread."""
        return _log_odds(self.teacher.predict_here(self.encoder.transform(matrix)))

    @property
    def by_fold(self) -> list["Blend"]:
        return [Blend(self.encoder, teacher) for teacher in self.teacher.by_fold]


def fit_blend(examples: Examples, folds: Sequence[Fold], seed: int) -> Blend:
    rows = len(examples)
    # A small table supports fewer trees, and should not wait for more.
    rounds = int(np.clip(2 * np.sqrt(rows), 20, 300))
    members = [
        Member(_linear(0.01)),
        Member(_linear(1)),
        Member(_curved(len(numbers(examples.fields))), CURVED_CELLS // len(examples.fields)),
        Member(_boosted(seed, leaves=2, rounds=min(3 * rounds, 200), rate=0.25)),
        Member(_boosted(seed, leaves=6, rounds=min(3 * rounds // 2, 200), rate=0.1), rows),
        Member(_boosted(seed, leaves=24, rounds=rounds, rate=0.08), rows),
        Member(ExtraTreesClassifier(min(2 * rounds, 120), random_state=seed), FOREST_ROWS),
    ]
    encoder = dense(examples.fields)
    if combinations.suits(examples.fields, rows):
        # It takes the fields as they are, which follow the other members' features.
        encoder = FeatureUnion([("dense", encoder), ("fields", "passthrough")])
        width = len(examples.fields)
        members = [_shown(slice(-width), member) for member in members]
        model = combinations.Combinations(categories(examples.fields), seed)
        members.append(_shown(slice(-width, None), Member(model)))
    return _blend(members, encoder, examples, folds, seed)


def rescore(examples: Examples, seed: int) -> Floats:
    """Out-of-fold log-odds from a blend that is quick, and good enough to compare columns."""
    rounds = int(np.clip(np.sqrt(len(examples)) / 2, 10, 100))
    members = [
        Member(_linear(0.1)),
        Member(_boosted(seed, leaves=12, rounds=rounds, rate=0.2)),
        Member(ExtraTreesClassifier(min(2 * rounds, 40), random_state=seed), FOREST_ROWS),
    ]
    folds = list(examples.folds(3, seed))
    return _log_odds(
        _blend(members, dense(examples.fields), examples, folds, seed).teacher.out_of_fold
    )


def _blend(
    members: list[Member], encoder: Any, examples: Examples, folds: Sequence[Fold], seed: int
) -> Blend:
    features = encoder.fit_transform(examples.matrix)
    return Blend(encoder, fit_teacher(members, features, examples.outcome, folds, seed))


def _shown(columns: slice, member: Member) -> Member:
    only = FunctionTransformer(lambda features: features[:, columns])
    return member._replace(model=make_pipeline(only, member.model))


def _linear(c: float) -> Any:
    return LogisticRegression(C=c, max_iter=200)


def _curved(numeric: int) -> Any:
    """Logistic regression with a smooth curve for each of the first `numeric` features."""
    curves = (SplineTransformer(n_knots=4, degree=2), list(range(numeric)))
    return make_pipeline(make_column_transformer(curves, remainder="passthrough"), _linear(0.3))


def _boosted(seed: int, *, leaves: int, rounds: int, rate: float) -> Any:
    return HistGradientBoostingClassifier(
        learning_rate=rate,
        max_iter=rounds,
        max_leaf_nodes=leaves,
        min_samples_leaf=10,
        l2_regularization=3,
        max_features=0.5,
        early_stopping=False,
        random_state=seed,
    )


def _log_odds(probabilities: Floats) -> Floats:
    return np.asarray(logit(probabilities.clip(SUREST, 1 - SUREST)))
