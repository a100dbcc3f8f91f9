"""Pairs of ratings. Which of them got the same mark says how a form was filled in."""

from typing import Any

import numpy as np

from staffcast.schema.encoder import Matrix

_MOST_PAIRS = 240  # every pair of the paper's 22


def pair_differences(ratings: int) -> Matrix:
    """(ratings, pairs): levels times this are each pair's difference.

    A long form keeps the pairs that stand closest together.
    """
    first, second = np.triu_indices(ratings, 1)
    closest = np.argsort(second - first, kind="stable")[:_MOST_PAIRS]
    identity = np.eye(ratings, dtype=np.float32)
    return identity[:, first[closest]] - identity[:, second[closest]]


def agreements(levels: Any, ops: Any = np) -> Any:
    """(rows, pairs): 1 for equal levels, down to 0 for a level apart. `ops` is NumPy or Keras's."""
    differences = ops.matmul(levels, pair_differences(levels.shape[1]))
    return ops.maximum(1.0 - ops.abs(differences), 0.0)
