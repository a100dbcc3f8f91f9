"""The background of explanations: a few invented employees who stand for the training data.

Many summary points are made, and a few are chosen and weighted so that the model responds to them
as it does to real people.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import nnls

from staffcast.bundle.summary import Background
from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Category, Field, Flag, Rating
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.odds import Floats
from staffcast_training.examples import Examples
from staffcast_training.fitted import Probabilities
from staffcast_training.summary.points import summary_points

Model = Callable[[Matrix], Probabilities]

# Every point adds to the cost of every explanation.
POINTS = 8

_CLUSTER_COUNTS = (48, 32, 16, 8, 1)  # the last point is the mean of everyone
_PROBES = 600
_BASES = 100  # real rows under each probe
_SWEEPS = 3
_FIRMLY = 100.0  # the weight of the equation that makes the weights add up to 1


def make_background(examples: Examples, people: Examples, model: Model, seed: int) -> Background:
    """`people` holds one of the examples' rows for each person."""
    scores = model(people.matrix)
    made = np.concatenate([summary_points(people, scores, n, seed) for n in _CLUSTER_COUNTS])
    own = np.array([_is_someones(point, examples.matrix) for point in made])
    points = made[-1:] if own.all() else made[~own]
    weights = _choose(_errors(points, examples.matrix, model, seed))
    return Background(
        points=[
            [None if np.isnan(value) else float(f"{value:.7g}") for value in point]
            for point in points[weights > 0]
        ],
        weights=weights[weights > 0].tolist(),
        typical=list(map(_typical, people.fields, people.matrix.T)),
    )


def _typical(field: Field, values: Matrix) -> float | None:
    """The commonest label, the mean rating, or the mean of the ten middle values."""
    known = np.sort(values[~np.isnan(values)]).astype(np.float64)
    if isinstance(field, Category):
        known = known[known < field.unseen]
    if len(known) < 2 * SMALLEST_GROUP:
        return None
    if isinstance(field, Category | Flag):
        return float(np.bincount(known.astype(int)).argmax())
    if not isinstance(field, Rating):
        middle = len(known) // 2
        known = known[middle - SMALLEST_GROUP : middle + SMALLEST_GROUP]
    return float(f"{known.mean():.4g}")


def _is_someones(point: Matrix, matrix: Matrix) -> bool:
    """Whether a point happens to equal a real row, and one too rare to be a common profile."""
    equal = (matrix == point) | (np.isnan(matrix) & np.isnan(point))
    return bool(0 < equal.all(axis=1).sum() < SMALLEST_GROUP)


def _errors(points: Matrix, matrix: Matrix, model: Model, seed: int) -> Floats:
    """(points, probes + 1): each point's score minus real people's mean, under each probe.

    A probe overwrites some inputs with one person's values, as an explanation does. The last
    column, with nothing overwritten, is the baseline, and counts as much as all the probes.
    """
    random = np.random.default_rng(seed)
    probes = random.choice(matrix, _PROBES)
    masks = random.random(probes.shape) < random.random((_PROBES, 1))

    def scores(bases: Matrix) -> Floats:
        mixed = np.where(masks, probes, bases).reshape(-1, matrix.shape[1])
        return model(mixed).reshape(-1, _PROBES)

    usual = scores(random.choice(matrix, (_BASES, _PROBES))).mean(axis=0)
    baseline = (model(points) - model(matrix).mean()) * np.sqrt(_PROBES)
    return np.column_stack([scores(points[:, None]) - usual, baseline])


def _choose(errors: Floats) -> Floats:
    """(points,) weights that cancel the errors. In turn, the oldest choice is made afresh."""
    equations = np.vstack([errors.T, np.full(len(errors), _FIRMLY)])
    target = np.append(np.zeros(errors.shape[1]), _FIRMLY)
    chosen: list[int] = []
    for _ in range(_SWEEPS * POINTS):
        trials = [sorted({*chosen[1 - POINTS :], point}) for point in range(len(errors))]
        chosen.append(int(np.argmin([nnls(equations[:, trial], target)[1] for trial in trials])))
    best = trials[chosen[-1]]
    weights = np.zeros(len(errors))
    weights[best] = nnls(equations[:, best], target)[0]
    return weights / float(weights.sum())
