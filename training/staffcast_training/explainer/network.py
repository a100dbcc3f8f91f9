"""The network that learns Shapley values, in NumPy: attrition need not wait for TensorFlow.

Against background point b, input i's effect is its response's gap from the point's, weighted by
gates that depend on the whole record:

    effect[i] = sum over k of gate[b, i, k](hidden) * (response[i, k] - point_response[b, i, k])

So an input has no effect where it equals the point's, or where the model does not respond to it.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffcast.schema.encoder import Matrix
from staffcast.values.odds import Floats

_HIDDEN = (96, 96)
_BATCH = 128
_PEAK_RATE = 0.006
_WARM_UP_STEPS = 100
_DECAY = 0.2


class Sample(NamedTuple):
    """Profiles, with their effects against one background point."""

    features: Matrix  # (profiles, features)
    gaps: Matrix  # (profiles, inputs, directions), from the point's responses
    effects: Matrix  # (profiles, inputs)

    def take(self, rows: NDArray[Any]) -> "Sample":
        return Sample(self.features[rows], self.gaps[rows], self.effects[rows])


class Layer:
    """inputs @ weights + bias, learnt by Adam with weight decay."""

    def __init__(self, weights: Floats) -> None:
        # The bias is the last row.
        self._values = np.vstack([weights, np.zeros(weights.shape[1])]).astype(np.float32)
        self.weights, self.bias = self._values[:-1], self._values[-1]
        self._mean, self._square = np.zeros_like(self._values), np.zeros_like(self._values)
        self._steps = 0

    def __call__(self, inputs: Matrix) -> Matrix:
        return np.asarray(inputs @ self.weights + self.bias)

    def learn(self, inputs: Matrix, errors: Matrix, rate: float) -> Matrix:
        """Takes the loss's gradient at the outputs, and gives it at the inputs."""
        passed_back = errors @ self.weights.T
        gradient = np.vstack([inputs.T @ errors, errors.sum(axis=0)])
        self._steps += 1
        self._mean += 0.1 * (gradient - self._mean)
        self._square += 0.01 * (gradient * gradient - self._square)
        unbiased = (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        self._values *= 1 - rate * _DECAY
        self._values -= rate * unbiased * self._mean / (np.sqrt(self._square) + 1e-6)
        return passed_back


class Network(NamedTuple):
    hidden: list[Layer]
    gates: list[Layer]  # one for each background point


def learn_effects(samples: list[Sample], steps: int, seed: int) -> Network:
    """Least squares. The samples' effects are noisy, and the network averages the noise away."""
    random = np.random.default_rng(seed)
    widths = [samples[0].features.shape[1], *_HIDDEN]
    hidden = [Layer(random.normal(0, size[0] ** -0.5, size)) for size in pairwise(widths)]
    gates = [Layer(np.zeros((widths[-1], sample.gaps[0].size))) for sample in samples]
    counts = np.array([len(sample.effects) for sample in samples])
    for step, point in enumerate(random.choice(len(samples), steps, p=counts / counts.sum())):
        batch = samples[point].take(random.integers(counts[point], size=_BATCH))
        rate = _PEAK_RATE * min((step + 1) / _WARM_UP_STEPS, 1 - step / steps)
        _learn_batch(hidden, gates[point], batch, rate)
    return Network(hidden, gates)


def _learn_batch(hidden: list[Layer], gate: Layer, batch: Sample, rate: float) -> None:
    activations = [batch.features]
    for layer in hidden:
        activations.append(np.maximum(layer(activations[-1]), 0))
    gates = gate(activations[-1]).reshape(batch.gaps.shape)
    misses = np.einsum("rik,rik->ri", gates, batch.gaps) - batch.effects
    errors = np.einsum("ri,rik->rik", misses, batch.gaps).reshape(len(misses), -1)
    errors = gate.learn(activations[-1], errors, rate)
    for layer, (inputs, outputs) in reversed(list(zip(hidden, pairwise(activations), strict=True))):
        errors = layer.learn(inputs, errors * (outputs > 0), rate)
