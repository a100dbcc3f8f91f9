"""Probabilities to log-odds and back."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# A vote among neighbours can be exactly 0 or 1, where the log-odds are infinite.
_SUREST = 1e-3


def logit(probabilities: Floats) -> Floats:
    clipped = np.clip(probabilities, _SUREST, 1 - _SUREST)
    return np.log(clipped / (1 - clipped))


def sigmoid(log_odds: Floats) -> Floats:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)
