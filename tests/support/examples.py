"""Encoded training rows with a known rule behind their outcomes."""

import numpy as np
from scipy.special import expit

from staffcast.schema.fields import Category, Flag, Number, Rating
from staffcast_training.examples import Examples

MIXED = (
    Number(name="pay", header="pay", low=0, high=1),
    Category(name="team", header="team", categories=("a", "b", "c", "d")),
    Flag(name="remote", header="remote"),
)


def leavers(rows, seed=0, noise=0):
    """(examples, true chances). Blanks matter, and the categories' effects are out of order."""
    random = np.random.default_rng(seed)
    pay, team, remote = (
        random.random(rows),
        random.integers(5, size=rows),
        random.random(rows) < 0.5,
    )
    unknown = random.random(rows) < 0.1
    log_odds = np.where(unknown, 2, 4 * (0.5 - pay)) + np.array([1, -1.5, 1, -1, 0])[team]
    chances = expit(log_odds + 2.5 * remote * (team < 2) - 1)
    columns = [np.where(unknown, np.nan, pay), team, remote, *random.random((noise, rows))]
    extra = (Number(name=f"noise_{n}", header=f"noise {n}", low=0, high=1) for n in range(noise))
    return _drawn((*MIXED, *extra), np.column_stack(columns), chances, random), chances


def rated(rows, seed=0, ratings=6):
    """(examples, true chances). A middling first rating is best, which no line can say."""
    random = np.random.default_rng(seed)
    levels = random.integers(1, 6, (rows, ratings))
    chances = expit(2.5 - 2 * np.abs(levels[:, 0] - 3) + 0.7 * (levels[:, 1] - 3))
    fields = tuple(Rating(name=f"rating_{n}", header=f"rating {n}") for n in range(ratings))
    return _drawn(fields, levels, chances, random), chances


def _drawn(fields, matrix, chances, random):
    outcome = (random.random(len(chances)) < chances).astype(np.int8)
    return Examples(fields, matrix.astype(np.float32), outcome, np.arange(len(outcome)))
