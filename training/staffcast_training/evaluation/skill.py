"""Whether a model beat chance, and the verdict in plain words."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from staffcast.tasks import Task
from staffcast_training.evaluation.metrics import Metrics
from staffcast_training.fitted import Probabilities

# How often a model that knows nothing may be credited with skill.
FALSE_CLAIM_RATE = 0.002
# On a very large table, an edge too small to use is still too large to be luck.
LOWEST_USEFUL_AUC = 0.53
FAIR_AUC = 0.7

NO_SKILL = "No better than chance"
_GRADES = (
    (0.9, "Very good skill"),
    (0.8, "Good skill"),
    (FAIR_AUC, "Fair skill"),
    (0, "Weak skill"),
)


class Words(NamedTuple):
    did: str
    did_not: str
    who: str
    doing: str


WORDS: dict[Task, Words] = {
    "performance": Words("met goals", "fell short", "those who met goals", "meeting goals"),
    "attrition": Words("left", "stayed", "leavers", "leaving"),
}


def beats_chance(
    outcome: NDArray[np.int8], scores: Probabilities, groups: NDArray[np.int64]
) -> bool:
    """A one-sided Mann-Whitney test, its variance widened where a group's rows move together.

    With centred outcomes y and centred ranks r, U = sum(y r) = (AUC - 1/2) positives negatives.
    Under shuffling, var(U) = sum(y^2) sum(r^2) / (n - 1).
    """
    y, r = outcome - outcome.mean(), rankdata(scores) - (len(scores) + 1) / 2
    terms = y * r  # (rows,)
    pairs = len(y) * (y**2).sum()
    if not terms.any() or 0.5 + terms.sum() / pairs < LOWEST_USEFUL_AUC:
        return False
    by_group = np.bincount(np.unique(groups, return_inverse=True)[1], terms)
    design_effect = max(1, (by_group**2).sum() / (terms**2).sum())
    variance = design_effect * (y**2).sum() * (r**2).sum() / (len(y) - 1)
    return bool(terms.sum() > NormalDist().inv_cdf(1 - FALSE_CLAIM_RATE) * np.sqrt(variance))


def grade(has_skill: bool, auc_interval: tuple[float, float]) -> str:
    """By the interval's lower end, so that a lucky test earns nothing."""
    if not has_skill:
        return NO_SKILL
    return next(name for lowest, name in _GRADES if auc_interval[0] >= lowest)


def verdict(
    task: Task,
    has_skill: bool,
    metrics: Metrics,
    base_rate: float,
    lead: tuple[float, float],
    auc_interval: tuple[float, float],
) -> str:
    """The grade, then its evidence. `lead` bounds the AUC gained over logistic regression."""
    name, words = grade(has_skill, auc_interval), WORDS[task]
    ranking = (
        f"Shown one person who {words.did} and one who {words.did_not}, both new to it, the model "
        f"gave the first the higher score {times_in_100(metrics['roc_auc'])}. A coin gets 50."
    )
    if not has_skill:
        return f"{name}. {ranking}"
    top = (
        f"Of the tenth that it scored highest, {metrics['precision_top_tenth']:.0%} "
        f"{words.did}, against {base_rate:.0%} of everyone."
    )
    return " ".join([f"{name}.", ranking, top, _beside_logistic(*lead)])


def times_in_100(share: float) -> str:
    return "over 99 times in 100" if 0.99 < share < 1 else f"{100 * share:.0f} times in 100"


def _beside_logistic(low: float, high: float) -> str:
    how = "better than" if low > 0 else "worse than" if high < 0 else "about as well as"
    return f"It ranks people {how} a simple logistic regression."
