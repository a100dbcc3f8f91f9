"""How two sets of scores for the same people differ, with an interval that pairs them."""

from statistics import NormalDist

import numpy as np
from pydantic import BaseModel, Field

from staffcast.analysis.ranking import placements
from staffcast.values.odds import Floats

_Z = NormalDist().inv_cdf(0.975)
_DECIMALS = 4


class Difference(BaseModel):
    first: float
    second: float
    difference: float = Field(description="The second's figure minus the first's.")
    interval: tuple[float, float] = Field(description="95%, of the difference.")


def auc_difference(outcome: Floats, first: Floats, second: Floats) -> Difference:
    """By DeLong's method: an AUC is the mean placement of the yeses, and of the noes."""
    yes = outcome == 1
    of_yeses = [placements(scores[yes], scores[~yes]) for scores in (first, second)]
    of_noes = [placements(scores[~yes], scores[yes]) for scores in (first, second)]
    variance = _variance_of_gap(*of_yeses) + _variance_of_gap(*of_noes)
    return _difference(of_yeses[0], of_yeses[1], variance)


def brier_difference(outcome: Floats, first: Floats, second: Floats) -> Difference:
    errors = (first - outcome) ** 2, (second - outcome) ** 2
    return _difference(*errors, _variance_of_gap(*errors))


def _variance_of_gap(first: Floats, second: Floats) -> float:
    return float(np.var(second - first, ddof=1) / len(first))


def _difference(first: Floats, second: Floats, variance: float) -> Difference:
    gap, margin = second.mean() - first.mean(), _Z * np.sqrt(variance)
    return Difference(
        first=round(first.mean(), _DECIMALS),
        second=round(second.mean(), _DECIMALS),
        difference=round(gap, _DECIMALS),
        interval=(round(gap - margin, _DECIMALS), round(gap + margin, _DECIMALS)),
    )
