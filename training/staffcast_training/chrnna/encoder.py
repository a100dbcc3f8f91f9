"""The encoder: the trained network, cut where the KNN vote takes over."""

import numpy as np

from staffcast.schema.encoder import Matrix
from staffcast_training.chrnna.backend import keras
from staffcast_training.chrnna.network import HIDDEN, Network

_DIRECTIONS = 3
_SPREAD = 0.1  # of the hidden directions together, in log-odds
_PIECE_ROWS = 2048


def hidden_encoder(network: Network) -> Network:
    """The paper's embedding: the last hidden layer."""
    return keras.Model(network.input, network.get_layer(HIDDEN).input)


def compact_encoder(network: Network, levels: Matrix) -> Network:
    """The log-odds, beside the directions in which the hidden layer varies most over `levels`.

    Neighbours therefore agree first on the outcome, and then on how they come to it.
    """
    hidden = hidden_encoder(network)
    covariance = np.cov(embed(hidden, levels), rowvar=False)
    directions, variances, _ = np.linalg.svd(covariance, hermitian=True)
    spread = np.sqrt(variances[:_DIRECTIONS].sum())
    projection = keras.layers.Dense(_DIRECTIONS, use_bias=False)
    embedding = keras.layers.Concatenate()([network.output, projection(hidden.output)])
    projection.set_weights([directions[:, :_DIRECTIONS] * _SPREAD / max(spread, _SPREAD)])
    return keras.Model(network.input, embedding)


def embed(encoder: Network, levels: Matrix) -> Matrix:
    """(rows, ratings) to (rows, embedding)."""
    starts = range(0, len(levels), _PIECE_ROWS)
    return np.concatenate([encoder(levels[at : at + _PIECE_ROWS]).numpy() for at in starts])
