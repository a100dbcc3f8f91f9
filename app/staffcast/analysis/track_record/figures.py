"""How well some predictions came true. Fewer than five people give no figure."""

from datetime import date

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from staffcast.analysis.ranking import placements
from staffcast.bundle.manifest import BANDS, Band
from staffcast.tasks import SMALLEST_GROUP, Task
from staffcast.values.odds import Floats

# Leaving out exits that cannot be judged lowers the actual rate, so only a few may be left out.
_MOST_UNCLEAR = 0.1


class Rates(BaseModel):
    compared: int
    predicted: float | None = Field(description="The mean probability. Null for too few people.")
    actual: float | None = Field(description="The share for whom it happened.")


class HorizonRecord(Rates):
    months: int | None = Field(description="The horizon. Null: each prediction's own, if any.")
    waiting: int = Field(description="Predictions whose horizon the outcomes do not reach yet.")
    unclear: int = Field(description="Exits whose reason or date is needed and is not known.")
    expected: float | None = Field(description="The sum of the probabilities.")
    happened: int | None
    brier: float | None
    roc_auc: float | None
    bands: dict[Band, Rates]


class ModelRecord(HorizonRecord):
    version: int
    digest: str
    outcome: str | None = Field(description="What this version predicts, and is judged by.")
    horizons: list[HorizonRecord] = Field(description="Those that have matured, shortest first.")
    notes: list[str]


class RunRecord(ModelRecord):
    as_of: date


class TrackRecord(BaseModel):
    task: Task
    outcomes: int
    versions: list[ModelRecord] = Field(description="Each person counts once for an outcome.")
    runs: list[RunRecord]


def compare(
    chances: Floats,
    bands: NDArray[np.intp],
    results: Floats,
    unclear: NDArray[np.bool_],
    months: int | None,
) -> HorizonRecord:
    """All are (predictions,). A result is 1, 0 or, where it is not known, NaN."""
    settled = ~np.isnan(results)
    waiting = int((~settled & ~unclear).sum())
    if unclear.sum() > _MOST_UNCLEAR * (unclear.sum() + np.nansum(results)):
        settled[:] = False
    chances, bands, actual = chances[settled], bands[settled], results[settled]
    enough = len(actual) >= SMALLEST_GROUP
    return HorizonRecord(
        **dict(_rates(chances, actual)),
        months=months,
        waiting=waiting,
        unclear=int(unclear.sum()),
        expected=round(float(chances.sum()), 1) if enough else None,
        happened=int(actual.sum()) if enough else None,
        brier=_mean((chances - actual) ** 2),
        roc_auc=_roc_auc(chances[actual == 1], chances[actual == 0]),
        bands={
            band: _rates(chances[bands == code], actual[bands == code])
            for code, band in enumerate(BANDS)
        },
    )


def _rates(chances: Floats, actual: Floats) -> Rates:
    return Rates(compared=len(chances), predicted=_mean(chances), actual=_mean(actual))


def _mean(values: Floats) -> float | None:
    return round(float(values.mean()), 4) if len(values) >= SMALLEST_GROUP else None


def _roc_auc(yes: Floats, no: Floats) -> float | None:
    """P(a yes scores above a no), with a tie counting half."""
    if min(len(yes), len(no)) < SMALLEST_GROUP:
        return None
    return _mean(placements(yes, no))
