"""How many of a person's ratings may be blank, in training and at every door."""

import numpy as np

from staffcast.errors import Problem
from staffcast.intake.cells import Problems
from staffcast.schema.encoder import Matrix


def most_blanks(ratings: int) -> int:
    """A third. Past that, a score would say more about other people than about this one."""
    return round(ratings / 3)


def too_many_blanks(levels: Matrix) -> Problems:
    """A problem for each row of (rows, ratings) that has more blanks than it may."""
    ratings, blanks = levels.shape[1], np.isnan(levels).sum(axis=1)
    most = most_blanks(ratings)
    limit = f"of {ratings} are blank, which is too many; a score allows at most {most}"
    rows = np.flatnonzero(blanks > most).tolist()
    return {at: [Problem("ratings", f"{blanks[at]} {limit}")] for at in rows}
