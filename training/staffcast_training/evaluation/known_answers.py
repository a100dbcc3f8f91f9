"""Invented records, by which a loaded model proves that it still answers as it did."""

import math
from datetime import date

import numpy as np
from numpy.typing import NDArray

from staffcast.bundle.manifest import KnownAnswer
from staffcast.schema.encoder import Encoder, Matrix
from staffcast.schema.fields import Category, Context, Field, Flag, Number, Rating, Tenure
from staffcast.values.words import Value
from staffcast_training.examples import Examples
from staffcast_training.fitted import Fitted

_ANSWERS = 8
_TRIES = 40
# The published example is close to typical. The others range wider, to reach more of the model.
_EXAMPLE_SPREAD, _OTHERS_SPREAD = 0.2, 0.45


def known_answers(
    fitted: Fitted, inputs: Examples, day: date, seed: int
) -> tuple[KnownAnswer, ...]:
    """`inputs` holds the training rows, with only the fields that the model uses.

    The records are read as of `day`.
    """
    generator = np.random.default_rng(seed)
    spreads = [_EXAMPLE_SPREAD] + [_OTHERS_SPREAD] * (_ANSWERS - 1)
    quantiles = 0.5 + generator.uniform(-1, 1, (len(inputs.fields), _TRIES, _ANSWERS)) * spreads
    values = [
        _draw(field, column, wanted.ravel(), day)
        for field, column, wanted in zip(inputs.fields, inputs.matrix.T, quantiles, strict=True)
    ]
    names = [field.name for field in inputs.fields]
    records = [dict(zip(names, row, strict=True)) for row in zip(*values, strict=True)]
    encoder = Encoder(inputs.fields)
    matrix = encoder.stack([encoder.encode(record, Context(day)) for record in records])
    # Where a few ratings allow so few profiles that all occur, a draw is still nobody's record.
    chosen = np.argsort(_occurs(matrix, inputs.matrix), kind="stable")[:_ANSWERS]
    return tuple(
        KnownAnswer(record=records[row], probability=probability)
        for row, probability in zip(chosen, fitted.predict(matrix[chosen]), strict=True)
    )


def _draw(field: Field, column: Matrix, quantiles: NDArray[np.float64], day: date) -> list[Value]:
    """Values drawn for one field alone, so that no person's values stay together."""
    usable = column < field.unseen if isinstance(field, Category) else ~np.isnan(column)
    drawn = np.quantile(column[usable], quantiles, method="nearest")
    return [_spell(field, number, day) for number in drawn.tolist()]


def _spell(field: Field, number: float, day: date) -> Value:
    match field:
        case Rating(scale=(low, high)):
            mark = field.on_scale(number)
            return round(mark) if field.words else min(max(round(mark, 2), low), high)
        case Rating():
            return round(number)
        case Flag():
            return bool(number)
        case Category():
            return field.categories[int(number)]
        case Number() | Tenure():
            # Rounded to about a thirtieth of the range, so that it is not anyone's exact pay.
            places = -math.floor(math.log10((field.high - field.low) / 10 or 1))
            number = min(max(number, field.low), field.high)
            rounded = round(
                field.as_paid(number, day) if isinstance(field, Number) else number, places
            )
            return round(rounded) if isinstance(field, Number) and field.whole else rounded


def _occurs(candidates: Matrix, real: Matrix) -> list[bool]:
    wanted = {row.tobytes() for row in candidates}
    found = wanted.intersection(row.tobytes() for row in real)
    return [row.tobytes() in found for row in candidates]
