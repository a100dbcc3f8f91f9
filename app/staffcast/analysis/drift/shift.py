"""Whether one set of counts has moved from another.

It has when the gap is both large (a population stability index of 0.1 or more) and beyond chance
(a two-sample G-test). Size alone would fire on every small sample, and significance alone on every
large one.
"""

from collections.abc import Sequence
from statistics import NormalDist
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from staffcast.values.odds import Floats

DriftStatus = Literal["steady", "drifted", "too few to say"]

_LARGE_PSI = 0.1
_RAREST_SHARE = 0.001  # keeps the index finite where a bin is empty
_PLAIN_RISE = 0.05
# A plain shift shows in a few rows. It takes more to say that there is none.
ROWS_TO_SEE_DRIFT, _ROWS_TO_RULE_IT_OUT = 30, 100


class Shift(BaseModel):
    status: DriftStatus
    psi: float | None = Field(None, description="The population stability index.")
    change: str | None = Field(None, description="How it drifted, in a few words.")


def shift_between(before: Floats, now: Floats, level: float, names: Sequence[str] = ()) -> Shift:
    rows = round(now.sum())
    if rows < ROWS_TO_SEE_DRIFT:
        return Shift(status="too few to say")
    p, q = (np.maximum(counts / counts.sum(), _RAREST_SHARE) for counts in (before, now))
    terms = (q - p) * np.log(q / p)
    psi = round(float(terms.sum()), 4)
    if psi >= _LARGE_PSI and _beyond_chance(np.array([before, now]), level):
        grown = int(np.argmax(np.where(q > p, terms, 0)))
        return Shift(status="drifted", psi=psi, change=_change(p, q, grown, names))
    enough = rows >= _ROWS_TO_RULE_IT_OUT
    return Shift(status="steady" if enough else "too few to say", psi=psi)


def _beyond_chance(counts: Floats, level: float) -> bool:
    """G = 2 sum of O ln(O / E) over (2, bins), against Wilson and Hilferty's chi-squared tail."""
    counts = counts[:, counts.any(axis=0)]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    g = 2 * (counts * np.log(np.where(counts > 0, counts, 1) / expected)).sum()
    freedom = max(1, counts.shape[1] - 1)
    spread = np.sqrt(2 / (9 * freedom))
    return bool(g > freedom * (1 - spread**2 + spread * NormalDist().inv_cdf(1 - level)) ** 3)


def _change(p: Floats, q: Floats, grown: int, names: Sequence[str]) -> str:
    if grown >= len(p) - 2:
        return "more blanks" if grown == len(p) - 2 else "more unseen or far-out values"
    if grown < len(names):
        return f'more "{names[grown]}"'
    p, q = p[:-2] / p[:-2].sum(), q[:-2] / q[:-2].sum()
    rise = q @ (p.cumsum() - p / 2) - 0.5  # of the mean percentile among the training rows
    if abs(rise) < _PLAIN_RISE:
        return "spread differently"
    return "higher" if rise > 0 else "lower"
