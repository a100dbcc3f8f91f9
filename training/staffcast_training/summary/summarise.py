"""Summarising the training rows for drift, explanations and forecasts, without keeping anyone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from staffcast.bundle.summary import (
    Background,
    Calibration,
    Distribution,
    TrainingSummary,
    count_in_bins,
)
from staffcast.schema.fields import Category, Field
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.odds import logit
from staffcast_training.examples import Examples, Rows
from staffcast_training.fitted import Probabilities
from staffcast_training.summary.background import Model, make_background

_DECILES = np.arange(1, 10) / 10
_SMALLEST_BIN = 0.02
_ENOUGH_PEOPLE = 5000  # to cluster
_NEWTON_STEPS = 25


def summarise(
    examples: Examples,
    model: Model,
    validation_outcome: NDArray[Any],
    validation_probabilities: Probabilities,
    seed: int,
) -> TrainingSummary:
    """`examples` holds the model's inputs only, and `model` scores a matrix of them."""
    line = calibration(validation_outcome, validation_probabilities)
    summary = describe(examples, model(examples.matrix), validation_probabilities, line, seed)
    return with_background(summary, examples, model, seed)


def describe(
    examples: Examples,
    probabilities: Probabilities,
    unseen_probabilities: Probabilities,
    line: Calibration,
    seed: int,
) -> TrainingSummary:
    """All but the background, which is most of the cost and of no use to a forecast."""
    people = _one_row_each(examples, seed)
    score_edges = _edges(probabilities[people].round(5))
    return TrainingSummary(
        inputs=tuple(
            _distribution(_field_edges(field, column[people]), column)
            for field, column in zip(examples.fields, examples.matrix.T, strict=True)
        ),
        scores=_distribution(score_edges, probabilities),
        unseen_scores=_distribution(score_edges, unseen_probabilities),
        background=Background(points=(), weights=()),
        calibration=line,
    )


def with_background(
    summary: TrainingSummary, examples: Examples, model: Model, seed: int
) -> TrainingSummary:
    people = examples.take(_one_row_each(examples, seed)[:_ENOUGH_PEOPLE])
    return summary.model_copy(update={"background": make_background(examples, people, model, seed)})


def _one_row_each(examples: Examples, seed: int) -> Rows:
    """Five rows may be five snapshots of one person, so privacy is judged on one row of each."""
    shuffled = np.random.default_rng(seed).permutation(len(examples))
    return shuffled[np.sort(np.unique(examples.groups[shuffled], return_index=True)[1])]


def _distribution(edges: list[float], values: NDArray[Any]) -> Distribution:
    counts = count_in_bins(edges, values)
    counts[(counts > 0) & (counts < SMALLEST_GROUP)] = SMALLEST_GROUP // 2
    return Distribution(edges=tuple(edges), counts=tuple(counts.tolist()))


def _field_edges(field: Field, values: NDArray[Any]) -> list[float]:
    if isinstance(field, Category):
        return [code + 0.5 for code in range(field.unseen)]
    return _edges(values)


def _edges(values: NDArray[Any]) -> list[float]:
    """Cuts near the deciles, and around common values. Each is the mean of ten people's values."""
    ordered = np.sort(values[~np.isnan(values)]).astype(np.float64)
    if not len(ordered):
        return []
    deciles = ordered[(_DECILES * len(ordered)).astype(int)]
    cuts = np.union1d(ordered.searchsorted(deciles), ordered.searchsorted(deciles, "right"))
    edges, earliest = [], SMALLEST_GROUP
    for cut in cuts.tolist():
        if earliest <= cut <= len(ordered) - SMALLEST_GROUP:
            edges.append(float(ordered[cut - SMALLEST_GROUP : cut + SMALLEST_GROUP].mean()))
            earliest = cut + max(SMALLEST_GROUP, int(_SMALLEST_BIN * len(ordered)))
    return edges


def calibration(outcome: NDArray[Any], probabilities: Probabilities) -> Calibration:
    """Logistic regression of the outcome on logit(score), by Newton's method.

    A unit normal prior around (0, 1) keeps it finite where scores are constant or perfect. Steps
    are capped, because Newton's overshoots on scores that are far too sure.
    """
    design = np.column_stack([np.ones(len(outcome)), logit(probabilities)])  # (rows, 2)
    line = perfect = np.array([0.0, 1.0])
    for _ in range(_NEWTON_STEPS):
        rates = expit(design @ line)
        covariance = np.linalg.inv(design.T * (rates * (1 - rates)) @ design + np.eye(2))
        step = covariance @ (design.T @ (outcome - rates) - (line - perfect))
        line = line + step / max(1, 4 * np.abs(step).max())
    return Calibration(intercept=line[0], slope=line[1], covariance=covariance.tolist())
