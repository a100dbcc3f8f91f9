"""Shapley values of a model's inputs, against a weighted background."""

from collections.abc import Callable

import numpy as np

from staffcast.insight.odds import Floats
from staffcast.schema.encoder import Matrix


class Shapley:
    def __init__(
        self, model: Callable[[Matrix], Floats], points: Matrix, weights: Floats, budget: int
    ) -> None:
        self._model, self._points, self._weights = model, points, weights
        self.baseline = float(weights @ model(points))
        count, inputs = points.shape
        places = np.random.default_rng(0).random((count, 1, inputs)).argsort(-1)
        self._places = np.concatenate([places, inputs - 1 - places], axis=1)
        self._masks = self._places[:, :, None, :] < np.arange(inputs + 1)[:, None]

    def effects(self, matrix: Matrix) -> Floats:
        return np.array([self._row(row) for row in matrix]).reshape(matrix.shape)

    def _row(self, row: Matrix) -> Floats:
        mixed = np.where(self._masks, row, self._points[:, None, None])
        steps = np.diff(self._model(mixed.reshape(-1, len(row))).reshape(mixed.shape[:-1]))
        return self._weights @ np.take_along_axis(steps, self._places, -1).mean(1)
