"""Predicted against actual, for each model version, with each person counted once per outcome."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta

import numpy as np
from pydantic import BaseModel, Field
from sqlalchemy import Engine

from staffcast.bundle.manifest import BANDS, Band
from staffcast.ledger.outcomes import Forecast, Outcome, forecasts, read_outcomes
from staffcast.tasks import SMALLEST_GROUP, Task
from staffcast.values.dates import DAYS_PER_YEAR
from staffcast.values.odds import Floats

Judged = tuple[Forecast, bool | None]  # None: it is too early to say


class Rates(BaseModel):
    compared: int
    predicted: float | None = Field(description="The mean probability. Null for too few people.")
    actual: float | None = Field(description="The share for whom it happened.")


class VersionRecord(Rates):
    version: int
    digest: str
    waiting: int = Field(description="Predictions whose horizon the outcomes do not reach yet.")
    brier: float | None
    roc_auc: float | None
    bands: dict[Band, Rates]


class TrackRecord(BaseModel):
    task: Task
    outcomes: int
    versions: list[VersionRecord]


def track_record(engine: Engine, task: Task) -> TrackRecord:
    outcomes = read_outcomes(engine, task)
    by_model = defaultdict(list)
    for forecast in forecasts(engine, task):
        by_model[forecast.version, forecast.digest].append(forecast)
    judge = _Exits(outcomes).judge if task == "attrition" else _by_next_outcome
    versions = [_measure(*model, judge(made)) for model, made in sorted(by_model.items())]
    return TrackRecord(task=task, outcomes=len(outcomes), versions=versions)


def _by_next_outcome(made: Iterable[Forecast]) -> list[Judged]:
    return [(forecast, forecast.next_outcome.happened) for forecast in made]


class _Exits:
    """Judges each person's first prediction. Their last would be chosen by when they left."""

    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        self._known_until = max((outcome.day for outcome in outcomes), default=date.min)
        self._by_person = defaultdict(list)
        for outcome in outcomes:
            self._by_person[outcome.employee_id].append(outcome)

    def judge(self, made: Sequence[Forecast]) -> list[Judged]:
        firsts = {forecast.next_outcome.employee_id: forecast for forecast in reversed(made)}
        return [(first, self._left(first, self._by_person[who])) for who, first in firsts.items()]

    def _left(self, forecast: Forecast, theirs: Sequence[Outcome]) -> bool | None:
        exits = [each.day for each in theirs if each.happened and each.day >= forecast.day]
        months = forecast.answer["horizon"].split()[0]
        if months == "none":
            return bool(exits)
        end = forecast.day + timedelta(int(int(months) * DAYS_PER_YEAR / 12))
        # Leavers wait too: counting them before those who stay would inflate the actual rate.
        if end > self._known_until:
            return None
        if any(day <= end for day in exits):
            return True
        return False if any(each.day >= end for each in theirs) else None


def _measure(version: int, digest: str, judged: Sequence[Judged]) -> VersionRecord:
    settled = [(forecast.answer, result) for forecast, result in judged if result is not None]
    chances = np.array([answer["probability"] for answer, _ in settled], float)
    actual = np.array([result for _, result in settled], float)
    bands = np.array([answer["band"] for answer, _ in settled], str)
    return VersionRecord(
        **dict(_rates(chances, actual)),
        version=version,
        digest=digest,
        waiting=len(judged) - len(settled),
        brier=_mean((chances - actual) ** 2),
        roc_auc=_roc_auc(chances[actual == 1], chances[actual == 0]),
        bands={band: _rates(chances[bands == band], actual[bands == band]) for band in BANDS},
    )


def _rates(chances: Floats, actual: Floats) -> Rates:
    return Rates(compared=len(chances), predicted=_mean(chances), actual=_mean(actual))


def _mean(values: Floats) -> float | None:
    return round(float(values.mean()), 4) if len(values) >= SMALLEST_GROUP else None


def _roc_auc(yes: Floats, no: Floats) -> float | None:
    """P(a yes scores above a no), with a tie counting half."""
    if min(len(yes), len(no)) < SMALLEST_GROUP:
        return None
    no = np.sort(no)
    return _mean((no.searchsorted(yes, "left") + no.searchsorted(yes, "right")) / (2 * len(no)))
