"""Grasshopper optimisation (Saremi, Mirjalili and Lewis, 2017) over subsets of columns.

An agent is a point in [0, 1]^columns. It holds the columns whose coordinate is above one half.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

AGENTS = 20
ROUNDS = 30
LAST_COMFORT = 0.00004


class Round(NamedTuple):
    """The best subset so far."""

    cost: float
    columns: int


def social_force(distance: Floats) -> Floats:
    """s(r) = 0.5 exp(-r / 1.5) - exp(-r): repulsion below 3 ln 2, attraction above."""
    return 0.5 * np.exp(-distance / 1.5) - np.exp(-distance)


def comfort(step: int, rounds: int) -> float:
    """c(t) = 1 - t (1 - 0.00004) / T: the swarm closes in on its target."""
    return 1 - step * (1 - LAST_COMFORT) / rounds


def move(swarm: Floats, target: Floats, c: float) -> Floats:
    """x_i = clip(target + c sum_j c / 2 s(2 + d_ij mod 2) (x_j - x_i) / d_ij)."""
    towards = swarm[None] - swarm[:, None]  # (i, j, columns)
    distance = np.linalg.norm(towards, axis=2, keepdims=True)
    direction = np.divide(towards, distance, out=np.zeros_like(towards), where=distance > 0)
    pull: Floats = (c / 2 * social_force(2 + distance % 2) * direction).sum(axis=1)
    return np.clip(target + c * pull, 0, 1)


def mask_of(position: Floats) -> Mask:
    return position > 0.5


def minimise(
    cost: Callable[[Mask], float], swarm: Floats, rng: np.random.Generator
) -> tuple[Mask, list[Round]]:
    """The best mask that an (agents, columns) swarm finds, and its progress from seeding on."""
    target, lowest = swarm[0], np.inf
    progress = []
    for step in range(ROUNDS + 1):
        if step:
            swarm = _reflect_some(move(swarm, target, comfort(step, ROUNDS)), rng)
        costs = [cost(mask) for mask in mask_of(swarm)]
        if min(costs) < lowest:
            target, lowest = swarm[np.argmin(costs)], min(costs)
        progress.append(Round(lowest, int(mask_of(target).sum())))
    return mask_of(target), progress


def _reflect_some(swarm: Floats, rng: np.random.Generator) -> Floats:
    """Not in the paper, whose moves are too short to carry a coordinate across one half."""
    return np.where(rng.random(swarm.shape) < 1 / swarm.shape[1], 1 - swarm, swarm)
