"""What a subset of columns is worth: small boosted trees, fitted on filtered rows.

The search asks hundreds of times. These trees put one question to a whole level, so choosing a
level is a single matrix product, and a fit costs a small part of what scikit-learn's would.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Category
from staffcast_training.examples import Examples, Rows
from staffcast_training.gokf.grasshopper import Floats, Mask

FOLDS = 3
TREES = 6
DEPTH = 4
LEARNING_RATE = 0.6
SHRINKAGE = 10.0  # added to each leaf's hessian
CUTS = 15  # questions per column
PRICE = 0.002  # per column, as a share of the loss of a model with no columns


class _Fold(NamedTuple):
    column: Rows  # (questions,): the column that each is about
    answers: Matrix  # (questions, rows) of 0 or 1: the training rows, then the validation rows
    trained: NDArray[np.int8]  # the outcomes of the training rows
    checked: NDArray[np.int8]  # and of the validation rows


class Fitness:
    """The cost of a mask: log loss on unfiltered rows, relative to no model, plus the price."""

    def __init__(
        self,
        examples: Examples,
        seed: int,
        smooth: Callable[[Examples], Examples],
        folds: Sequence[tuple[Rows, Rows]] = (),
    ):
        self._folds = [
            _fold(smooth(examples.take(train)), examples.take(valid))
            for train, valid in folds or examples.folds(FOLDS, seed)
        ]
        self._width = len(examples.fields)
        self._no_model = self._loss(np.zeros(self._width, bool))
        self._costs: dict[bytes, float] = {}

    def __call__(self, mask: Mask) -> float:
        key = mask.tobytes()
        if key not in self._costs:
            cost = self._loss(mask) / self._no_model + PRICE * mask.sum()
            self._costs[key] = float(cost) if mask.any() else np.inf
        return self._costs[key]

    def relevance(self) -> Floats:
        """(columns,): the most that each would gain at any level of the trees on all columns."""
        relevance = np.zeros(self._width)
        for fold in self._folds:
            best = np.zeros(self._width)
            np.maximum.at(best, fold.column, _boost(fold.answers, fold.trained)[1])
            relevance += best
        return relevance

    def _loss(self, mask: Mask) -> float:
        total = 0.0
        for fold in self._folds:
            scores, _ = _boost(fold.answers[mask[fold.column]], fold.trained)
            total += log_losses(fold.checked, scores[len(fold.trained) :]).sum()
        return total


def log_losses(outcome: NDArray[np.int8], scores: Floats) -> Floats:
    """Each row's -log P(outcome), from its log-odds."""
    return np.logaddexp(0, scores) - outcome * scores


def prior(outcome: NDArray[np.int8]) -> float:
    """The log-odds with nothing to go on. Finite even where every outcome is the same."""
    return float(logit((outcome.sum() + 0.5) / (len(outcome) + 1)))


def _fold(train: Examples, valid: Examples) -> _Fold:
    both = np.concatenate([train.matrix, valid.matrix])
    answers = [
        _questions(values, len(train), coded=isinstance(field, Category))
        for field, values in zip(train.fields, both.T, strict=True)
    ]
    column = np.repeat(np.arange(len(answers)), [len(each) for each in answers])
    return _Fold(column, np.concatenate(answers, dtype=np.float32), train.outcome, valid.outcome)


def _questions(values: Matrix, trained: int, *, coded: bool) -> Mask:
    """(questions, rows): is it blank, and is it this common category or above this quantile?"""
    blank = np.isnan(values)
    known = np.sort(values[:trained][~blank[:trained]])
    if coded:
        codes, counts = np.unique(known, return_counts=True)
        answers = values == codes[np.argsort(-counts, kind="stable")[: 2 * CUTS], None]
    else:
        step = max(1, len(known) // (CUTS + 1))
        answers = values > np.unique(known[::step])[:, None]
    answers = np.vstack([answers, blank])
    return answers[answers.any(axis=1)]


def _boost(answers: Matrix, outcome: NDArray[np.int8]) -> tuple[Floats, Floats]:
    """Every row's log-odds after fitting on the first rows, and each question's highest gain.

    With G and H the sums of gradients and hessians in a leaf, its value is G / (H + shrinkage),
    and each level takes the question that most raises the sum of G^2 / (H + shrinkage).
    """
    rows = np.arange(len(outcome))
    scores = np.full(answers.shape[1], prior(outcome))
    highest = np.zeros(len(answers))
    for _ in range(TREES if len(answers) else 0):
        chance = expit(scores[: len(rows)])
        slopes = np.stack([outcome - chance, chance * (1 - chance)]).astype(np.float32)
        leaf = np.zeros(len(scores), np.intp)
        for level in range(DEPTH):
            spread = np.zeros((2, 2**level, len(rows)), np.float32)
            spread[:, leaf[: len(rows)], rows] = slopes
            gains = _gains(spread, answers[:, : len(rows)])
            highest = np.maximum(highest, gains)
            leaf = 2 * leaf + answers[gains.argmax()].astype(np.intp)
        g, h = (np.bincount(leaf[: len(rows)], slope, 2**DEPTH) for slope in slopes)
        scores += LEARNING_RATE * (g / (h + SHRINKAGE))[leaf]
    return scores, highest


def _gains(spread: Matrix, answers: Matrix) -> Matrix:
    """(questions,) from (gradient or hessian, leaves, rows) and (questions, rows)."""
    whole = spread.sum(axis=2, keepdims=True)
    yes = (answers @ spread.reshape(-1, spread.shape[2]).T).T.reshape(2, spread.shape[1], -1)
    g, h = np.stack([yes, whole - yes], axis=1)
    before = (whole[0] ** 2 / (whole[1] + SHRINKAGE)).sum()
    gains: Matrix = (g**2 / (h + SHRINKAGE)).sum(axis=(0, 1)) - before
    return gains
