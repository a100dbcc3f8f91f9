"""Training the network: on outcomes, as the paper does, or on a teacher's probabilities."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.linear_model import Ridge

from staffcast.schema.encoder import Matrix
from staffcast_training.chrnna.backend import keras
from staffcast_training.chrnna.network import LINEAR, MIDDLE_LEVEL, Network

PAPER_EPOCHS = 200
_PAPER_BATCH = 128
_PAPER_MOST_STEPS = 8000  # 200 epochs of 5,120 rows; a larger table gets fewer epochs
_CURVE_POINTS = 20

BATCH = 256
_PEAK_RATE = 0.01
_WARM_UP = 0.05
_STEPS_PER_CALL = 32  # a step is so small that calling it from Python adds half again


class Lesson(NamedTuple):
    levels: Matrix  # (rows, ratings)
    targets: NDArray[Any]  # (rows,) of outcomes or probabilities


class Epoch(NamedTuple):
    """Mean cross-entropy after an epoch, on the rows learned from and on rows held back."""

    number: int
    training_loss: float
    validation_loss: float


def learn_outcomes(network: Network, lesson: Lesson, held_back: Lesson) -> list[Epoch]:
    steps_per_epoch = -(-len(lesson.levels) // _PAPER_BATCH)
    epochs = min(PAPER_EPOCHS, _PAPER_MOST_STEPS // steps_per_epoch)
    return _learn(network, keras.optimizers.Adam(), lesson, held_back, epochs, _PAPER_BATCH)


def imitate(network: Network, lesson: Lesson, held_back: Lesson, epochs: int) -> list[Epoch]:
    steps = epochs * -(-len(lesson.levels) // BATCH)
    warm_up = round(_WARM_UP * steps)
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, steps - warm_up, warmup_target=_PEAK_RATE, warmup_steps=warm_up
    )
    return _learn(
        network, keras.optimizers.Adam(rate, beta_2=0.99), lesson, held_back, epochs, BATCH
    )


def start_linear(network: Network, lesson: Lesson) -> None:
    """Start the linear path at its best, and leave the other layers only what it cannot say."""
    line = Ridge().fit(lesson.levels - MIDDLE_LEVEL, logit(lesson.targets))
    network.get_layer(LINEAR).set_weights([line.coef_[:, np.newaxis]])


def _learn(
    network: Network, optimizer: Any, lesson: Lesson, held_back: Lesson, epochs: int, batch: int
) -> list[Epoch]:
    loss = keras.losses.BinaryCrossentropy(from_logits=True)
    network.compile(optimizer, loss, jit_compile=False, steps_per_execution=_STEPS_PER_CALL)
    every = max(1, epochs // _CURVE_POINTS)
    history = network.fit(
        *_as_floats(lesson),
        batch_size=batch,
        epochs=epochs,
        validation_data=_as_floats(held_back),
        validation_batch_size=1024,
        validation_freq=every,
        verbose=0,
    ).history
    numbers = range(every, epochs + 1, every)
    return list(map(Epoch, numbers, history["loss"][every - 1 :: every], history["val_loss"]))


def _as_floats(lesson: Lesson) -> tuple[Matrix, Matrix]:
    return lesson.levels, lesson.targets.astype(np.float32)[:, np.newaxis]
