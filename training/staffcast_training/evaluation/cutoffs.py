"""Where a probability becomes a yes, and where the bands begin."""

import re
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from staffcast.bundle.manifest import Cutoffs
from staffcast.errors import InputError
from staffcast.values.odds import logit
from staffcast_training.fitted import Probabilities

_DECIMALS = 4
_CANDIDATES = np.arange(1, 10**_DECIMALS + 1) / 10**_DECIMALS
_NEARLY_BEST = 0.999


class FollowUp(NamedTuple):
    """How many people HR can follow up: a head count, or a percentage."""

    amount: float
    is_percent: bool

    @classmethod
    def parse(cls, text: str) -> Self:
        parts = re.fullmatch(r"(\d+)|(\d*\.?\d+) ?%", text.strip())
        if parts is None:
            raise InputError("--follow-up takes a number of people or a share, such as 50 or 10%.")
        return cls(float(parts[1] or parts[2]), is_percent=not parts[1])

    def share_of(self, people: int) -> float:
        share = self.amount / (100 if self.is_percent else people)
        if not 0 < share < 1:
            everyone = "100%" if self.is_percent else f"the {people:,} people in the table"
            raise InputError(f"--follow-up must be more than 0 and less than {everyone}.")
        return share


def choose_cutoffs(
    outcome: NDArray[np.int8], scores: Probabilities, follow_up: float | None = None
) -> Cutoffs:
    """Cutoffs from validation rows. `follow_up` is the largest share that may be answered yes.

    Medium is the doubtful ground round the threshold: it reaches halfway to the average no and
    halfway to the average yes. With `follow_up`, every yes is high.
    """
    yes = _best_threshold(outcome, scores) if follow_up is None else _top(scores, follow_up)
    medium = _halfway(yes, scores[scores < yes])
    high = _halfway(yes, scores[scores >= yes]) if follow_up is None else yes
    return Cutoffs(yes=yes, medium=medium, high=high)


def _best_threshold(outcome: NDArray[np.int8], scores: Probabilities) -> float:
    """The threshold at which answers correlate best with outcomes (Matthews' coefficient).

    Accuracy would answer no to everyone where few leave, and F1 yes to everyone where skill is
    weak. Outcomes are first smoothed into a logistic curve of the score, since a few hundred raw
    ones would move the threshold by luck.
    """
    if len(np.unique(outcome)) < 2:
        return 0.5
    log_odds = logit(np.sort(scores))[:, np.newaxis]
    expected = LogisticRegression().fit(log_odds, outcome[scores.argsort()]).predict_proba(log_odds)
    excess = np.append(0, (expected[::-1, 1] - expected[:, 1].mean()).cumsum())  # by rows flagged
    flagged = _at_or_above(scores)  # (candidates,)
    # Matthews' coefficient, times a constant.
    correlation = excess[flagged] / np.sqrt(np.maximum(flagged * (len(scores) - flagged), 1))
    if correlation.max() < 1e-9:
        return 0.5
    nearly_best = _CANDIDATES[correlation >= _NEARLY_BEST * correlation.max()]
    return float(nearly_best[len(nearly_best) // 2])


def _top(scores: Probabilities, share: float) -> float:
    """The lowest threshold that flags at most this share. Equal scores are never parted."""
    within = _CANDIDATES[_at_or_above(scores) <= share * len(scores)]
    return float(within.min(initial=1))


def _at_or_above(scores: Probabilities) -> NDArray[np.intp]:
    return np.asarray(len(scores) - np.searchsorted(np.sort(scores), _CANDIDATES))


def _halfway(threshold: float, side: Probabilities) -> float:
    return round(float(threshold + side.mean()) / 2, _DECIMALS) if len(side) else threshold
