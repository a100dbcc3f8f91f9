"""What the explainer learns from: invented profiles, and rough Shapley values for them."""

from typing import NamedTuple

import numpy as np

from staffcast.analysis.explain.shapley import quadrature, sample_coalitions
from staffcast.schema.encoder import Matrix
from staffcast.values.odds import Floats
from staffcast_training.examples import Rows
from staffcast_training.summary.background import Model
from staffcast_training.teacher import invent_profiles, side_by_side

_RUNS_PER_INPUT = 7  # for one profile against one point
_FEWEST_PROFILES = 8  # for one point
_PIECE_PROFILES = 200
_SWAPPED = (0.1, 0.1, 0.25)
# A record may have blanks where the training table had none.
_PROFILES_WITH_BLANKS, _THEIR_BLANK_CELLS = 0.15, 0.15


class Lesson(NamedTuple):
    profiles: Matrix  # (profiles, inputs)
    against: Rows  # (profiles,) the one background point that each is explained against
    effects: Matrix  # (profiles, inputs)


def make_lesson(
    matrix: Matrix, model: Model, points: Matrix, weights: Floats, runs: int, seed: int
) -> Lesson:
    """About `runs` runs of the model. The sample of coalitions is shuffled for each profile."""
    inputs, random = matrix.shape[1], np.random.default_rng([seed, 1])
    coalitions = sample_coalitions(inputs, _RUNS_PER_INPUT * inputs, random)
    solver = quadrature(coalitions)
    counts = _FEWEST_PROFILES + (runs / len(coalitions) * weights).astype(int)
    against = np.repeat(np.arange(len(points)), counts)
    profiles = _with_blanks(invent_profiles(matrix, len(against), seed, _SWAPPED).matrix, random)
    shuffles = random.random(profiles.shape).argsort(axis=1)

    def effects(start: int) -> Floats:
        rows = slice(start, start + _PIECE_PROFILES)
        masks = coalitions[:, shuffles[rows]]  # (coalitions, profiles, inputs)
        mixed = np.where(masks, profiles[rows], points[against[rows]])
        values = model(mixed.reshape(-1, inputs)).reshape(len(coalitions), -1)
        return np.take_along_axis(values.T @ solver, shuffles[rows], axis=1)

    pieces = side_by_side(effects, range(0, len(profiles), _PIECE_PROFILES))
    return Lesson(profiles, against, np.concatenate(pieces, dtype=np.float32))


def _with_blanks(profiles: Matrix, random: np.random.Generator) -> Matrix:
    chosen = random.random((len(profiles), 1)) < _PROFILES_WITH_BLANKS
    profiles[chosen & (random.random(profiles.shape) < _THEIR_BLANK_CELLS)] = np.nan
    return profiles
