"""The CHRNNA network (Xue et al., Entropy 21(12):1227, 2019) in Keras.

With n ratings, and the paper's sizes:

    levels (n, 1) -> conv (n-1, 13) -> conv (n-2, 26) -> max-pool (n-3, 26) -> LSTM (n-3, 64)
                  -> self-attention (n-3, 64) -> pooled (64) -> log-odds
"""

import math
from dataclasses import dataclass
from typing import Any

from staffcast.bundle.manifest import MODEL_INPUT
from staffcast_training.chrnna.backend import keras
from staffcast_training.chrnna.blanks import Filling, fill
from staffcast_training.chrnna.pairs import agreements

Network = Any  # a keras.Model
Tensor = Any

HIDDEN = "hidden"
LINEAR = "linear"
MIDDLE_LEVEL = 3.0


@dataclass(frozen=True)
class Design:
    """Layer sizes. A zero, or none, leaves the layer out."""

    filters: tuple[int, ...]
    units: int  # of the recurrent layer
    gated: bool = True  # an LSTM, and not a plain RNN
    attention: bool = True
    dropout: float = 0
    most_positions: int = 0  # max-pooling leaves no more than these for the recurrent layer
    rating_width: int = 0  # each rating gets its own learned code, this wide
    dense: tuple[int, ...] = ()  # layers that pool the positions, in place of their mean
    linear_path: bool = False  # from the levels straight to the log-odds


PAPER_DESIGN = Design(filters=(13, 26), units=64, dropout=0.5)
DEFAULT_DESIGN = Design(
    filters=(8, 8), units=8, most_positions=5, rating_width=8, dense=(96, 32), linear_path=True
)


def build_network(design: Design, filling: Filling, seed: int) -> Network:
    """Levels (rows, ratings) to log-odds (rows, 1). The last hidden layer is named HIDDEN."""
    keras.backend.clear_session()  # layers are numbered, and the numbers end up in model.onnx
    keras.utils.set_random_seed(seed)
    ratings = len(filling.means)
    given = keras.Input((ratings,), name=MODEL_INPUT)
    filler = FilledBlanks()
    levels = filler(given)
    filler.set_weights(filling)
    centred = levels - MIDDLE_LEVEL if design.rating_width else levels
    codes = keras.layers.Reshape((ratings, 1))(centred)
    if design.rating_width:
        codes = RatingCodes(design.rating_width)(codes)
    pooled = _pool(design, _read_sequence(design, codes), codes, levels)
    log_odds = keras.layers.Dense(1)(keras.layers.Dropout(design.dropout, name=HIDDEN)(pooled))
    if design.linear_path:
        linear = keras.layers.Dense(1, kernel_initializer="zeros", name=LINEAR)
        log_odds += linear(centred)
    return keras.Model(given, log_odds)


def _read_sequence(design: Design, sequence: Tensor) -> Tensor:
    for filters in design.filters:
        sequence = keras.layers.Conv1D(filters, 2, activation="relu")(sequence)
    if design.filters and design.most_positions:
        width = math.ceil(sequence.shape[1] / design.most_positions)
        sequence = keras.layers.MaxPooling1D(max(width, 2), padding="same")(sequence)
    elif design.filters:
        sequence = keras.layers.MaxPooling1D(2, strides=1)(sequence)
    if design.units and design.gated:
        # cuDNN's LSTM would export as an operator that only TensorFlow has.
        sequence = keras.layers.LSTM(design.units, return_sequences=True, use_cudnn=False)(sequence)
    elif design.units:
        sequence = keras.layers.SimpleRNN(design.units, return_sequences=True)(sequence)
    if design.attention and sequence.shape[1] > 1:  # four ratings leave one position
        # c_i = sum over j of softmax_j(v_i . v_j) v_j
        context = keras.layers.Attention()([sequence, sequence])
        sequence = sequence + context if design.dense else context
    return sequence


def _pool(design: Design, sequence: Tensor, codes: Tensor, levels: Tensor) -> Tensor:
    if not design.dense:
        return keras.layers.GlobalAveragePooling1D()(sequence)
    # Max-pooling blurs neighbouring ratings, so the dense layers see each one's own code too.
    flat = [keras.layers.Flatten()(each) for each in (sequence, codes)]
    pooled = keras.layers.Concatenate()([*flat, Agreements()(levels)])
    for width in design.dense:
        pooled = keras.layers.Dense(width, activation="relu")(pooled)
    return pooled


@keras.saving.register_keras_serializable("staffcast")
class FilledBlanks(keras.layers.Layer):  # type: ignore[misc]
    def build(self, shape: tuple[int, ...]) -> None:
        self.means = self.add_weight((shape[1],), "zeros", trainable=False)
        self.slopes = self.add_weight((shape[1], shape[1]), "zeros", trainable=False)
        self.intercepts = self.add_weight((shape[1],), "zeros", trainable=False)

    def call(self, levels: Tensor) -> Tensor:
        return fill(levels, Filling(self.means, self.slopes, self.intercepts), keras.ops)


@keras.saving.register_keras_serializable("staffcast")
class Agreements(keras.layers.Layer):  # type: ignore[misc]
    def call(self, levels: Tensor) -> Tensor:
        return agreements(levels, keras.ops)


@keras.saving.register_keras_serializable("staffcast")
class RatingCodes(keras.layers.Layer):  # type: ignore[misc]
    """tanh(level * scale + offset), (rows, ratings, 1) to (rows, ratings, width).

    A convolution shares its weights along the row, so without this it cannot tell a 2 in one
    rating from a 2 in another.
    """

    def __init__(self, width: int, **settings: Any) -> None:
        super().__init__(**settings)
        self.width = width

    def build(self, shape: tuple[int, ...]) -> None:
        size = (shape[1], self.width)
        self.scale = self.add_weight(size, keras.initializers.RandomNormal(stddev=1))
        self.offset = self.add_weight(size, keras.initializers.RandomNormal(stddev=1))

    def call(self, levels: Tensor) -> Tensor:
        return keras.ops.tanh(levels * self.scale + self.offset)
