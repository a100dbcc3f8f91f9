"""Training the network: on outcomes, as the paper does, or on a teacher's probabilities."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.linear_model import Ridge

from staffcast.schema.encoder import Matrix
from staffcast_training.chrnna.backend import keras, tf
from staffcast_training.chrnna.encoder import embed
from staffcast_training.chrnna.network import LINEAR, MIDDLE_LEVEL, Network, Tensor

_PAPER_EPOCHS = 200
_PAPER_BATCH = 128
_PAPER_MOST_STEPS = 8000  # 200 epochs of 5,120 rows; a larger table gets fewer epochs
_CURVE_POINTS = 20

_EPOCHS = 3
_BATCH = 256
_PEAK_RATE = 0.01
_WARM_UP = 0.05
_WEIGHT_DECAY = 0.1


class Lesson(NamedTuple):
    levels: Matrix  # (rows, ratings)
    targets: NDArray[Any]  # (rows,) of outcomes or probabilities


class Epoch(NamedTuple):
    """Mean cross-entropy after an epoch, on the rows learned from and on rows held back."""

    number: int
    training_loss: float
    validation_loss: float


class _Plan(NamedTuple):
    optimizer: Any
    epochs: int
    batch: int


def learn_outcomes(network: Network, lesson: Lesson, held_back: Lesson, seed: int) -> list[Epoch]:
    steps_per_epoch = math.ceil(len(lesson.levels) / _PAPER_BATCH)
    epochs = min(_PAPER_EPOCHS, _PAPER_MOST_STEPS // steps_per_epoch)
    plan = _Plan(keras.optimizers.Adam(), epochs, _PAPER_BATCH)
    return _learn(network, plan, lesson, held_back, seed)


def imitate(network: Network, lesson: Lesson, held_back: Lesson, seed: int) -> list[Epoch]:
    steps = _EPOCHS * math.ceil(len(lesson.levels) / _BATCH)
    warm_up = math.ceil(_WARM_UP * steps)
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, steps - warm_up, warmup_target=_PEAK_RATE, warmup_steps=warm_up
    )
    optimizer = keras.optimizers.Adam(rate, beta_2=0.99, weight_decay=_WEIGHT_DECAY)
    optimizer.exclude_from_weight_decay(network.get_layer(LINEAR).weights)
    return _learn(network, _Plan(optimizer, _EPOCHS, _BATCH), lesson, held_back, seed)


def start_linear(network: Network, lesson: Lesson) -> None:
    """Start the linear path at its best, and leave the other layers only what it cannot say."""
    line = Ridge().fit(lesson.levels - MIDDLE_LEVEL, logit(lesson.targets))
    network.get_layer(LINEAR).set_weights([line.coef_[:, np.newaxis], line.intercept_.reshape(1)])


def _learn(
    network: Network, plan: _Plan, lesson: Lesson, held_back: Lesson, seed: int
) -> list[Epoch]:
    """Keras's `fit` takes longer to set itself up than this network takes to learn."""
    step = _step_function(network, plan.optimizer)
    random, targets = np.random.default_rng(seed), lesson.targets.astype(np.float32)
    curve = []
    for number in range(1, plan.epochs + 1):
        order = random.permutation(len(targets))
        batches = np.array_split(order, math.ceil(len(order) / plan.batch))
        losses = [float(step(lesson.levels[rows], targets[rows])) for rows in batches]
        if number % max(1, plan.epochs // _CURVE_POINTS) == 0:
            log_odds = embed(network, held_back.levels)
            unseen = _cross_entropy(held_back.targets.astype(np.float32), log_odds)
            curve.append(Epoch(number, float(np.mean(losses)), float(unseen)))
    return curve


def _step_function(network: Network, optimizer: Any) -> Any:
    weights = network.trainable_variables
    optimizer.build(weights)

    def step(levels: Tensor, targets: Tensor) -> Tensor:
        with tf.GradientTape() as tape:
            loss = _cross_entropy(targets, network(levels, training=True))
        optimizer.apply(tape.gradient(loss, weights))
        return loss

    signature = [tf.TensorSpec(network.input_shape), tf.TensorSpec([None])]
    return tf.function(step, input_signature=signature, autograph=False)


def _cross_entropy(targets: Tensor, log_odds: Tensor) -> Tensor:
    return tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(targets, log_odds[:, 0]))
