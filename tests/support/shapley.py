"""Shapley values by their definition, to hold the estimator against."""

from math import comb

import numpy as np


def by_enumeration(model, row, points, weights):
    inputs = len(row)
    codes = np.arange(2**inputs)
    masks = (codes[:, None] >> np.arange(inputs) & 1).astype(bool)
    values = weights @ np.array([model(np.where(masks, row, point)) for point in points])
    shares = np.array([1 / (inputs * comb(inputs - 1, size)) for size in range(inputs)])
    effects = []
    for column in range(inputs):
        without = codes[~masks[:, column]]
        gains = values[without | 1 << column] - values[without]
        effects.append(shares[masks[without].sum(axis=1)] @ gains)
    return np.array(effects)


def by_orderings(model, row, points, weights, pairs):
    """Unbiased, for more inputs than can be enumerated."""
    inputs = len(row)
    places = np.random.default_rng(1).random((len(points), pairs, inputs)).argsort()
    places = np.concatenate([places, inputs - 1 - places], axis=1)
    mixed = np.where(
        places[:, :, None] < np.arange(inputs + 1)[:, None], row, points[:, None, None]
    )
    steps = np.diff(model(mixed.reshape(-1, inputs)).reshape(mixed.shape[:-1]))
    return weights @ np.take_along_axis(steps, places, -1).mean(axis=1)


def background_of(predictor):
    background = predictor.manifest.summary.background
    return np.array(background.points, np.float32), np.array(background.weights)
