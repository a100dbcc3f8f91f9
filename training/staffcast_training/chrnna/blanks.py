"""A blank rating is filled with what the person's other ratings suggest.

The teacher and the network share this, so neither can learn from who was left unrated.
"""

from typing import Any, NamedTuple

import numpy as np

from staffcast.schema.encoder import Matrix

_RIDGE = 0.05
_PASSES = 2  # a row's blanks are filled from each other too


class Filling(NamedTuple):
    means: Any  # (ratings,)
    slopes: Any  # (ratings, ratings); column j regresses rating j on the others
    intercepts: Any  # (ratings,)


def fit_filling(levels: Matrix) -> Filling:
    known = ~np.isnan(levels)
    means = np.where(known, levels, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    gaps = np.where(known, levels - means, 0)
    identity = np.eye(len(means))
    precision = np.linalg.inv(gaps.T @ gaps / len(gaps) + _RIDGE * identity)
    slopes = identity - precision / precision.diagonal()
    return Filling(*(part.astype(np.float32) for part in (means, slopes, means - means @ slopes)))


def fill(levels: Any, filling: Filling, ops: Any = np) -> Any:
    """(rows, ratings), with no blanks. `ops` is NumPy, or Keras's copy of its functions."""
    is_blank = ops.isnan(levels)
    levels = ops.where(is_blank, filling.means, levels)
    for _ in range(_PASSES):
        guesses = ops.matmul(levels, filling.slopes) + filling.intercepts
        levels = ops.where(is_blank, guesses, levels)
    return levels
