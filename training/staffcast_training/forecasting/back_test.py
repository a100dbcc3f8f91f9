"""An earlier edition's forecast, beside what then happened."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from staffcast.analysis.forecast.intervals import leaver_intervals
from staffcast.bundle.back_test import BandOutcome, PastForecast
from staffcast.bundle.manifest import BANDS
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.odds import Floats
from staffcast_training.boosting.dated import LaterTest
from staffcast_training.examples import Examples
from staffcast_training.forecasting.day import on_the_day
from staffcast_training.periods import over_lengths


def past_forecast(
    test: LaterTest, before: Sequence[LaterTest], examples: Examples, follow_up: float | None
) -> PastForecast:
    assert examples.windows
    period, edition = test.period, test.edition
    first_day = examples.windows.days[period.rows] == period.start
    staff = examples.take(period.rows[first_day])
    assert staff.windows
    cutoffs, summary = on_the_day(edition, before, examples, staff, follow_up)
    scores = expit(test.log_odds[first_day])
    chances = over_lengths(scores, staff.windows.lengths)
    months = max(1, round(staff.windows.months * staff.windows.lengths[0]))
    inputs, everyone = staff.matrix[:, edition.study.search.kept], np.zeros(len(staff), np.intp)
    [(low, high)] = leaver_intervals(summary, inputs, chances, everyone, months=months).tolist()
    return PastForecast(
        day=period.start.item(),
        months=months,
        trained_through=examples.windows.days[period.earlier].max().item(),
        people=len(staff),
        predicted=round(chances.sum(), 1),
        interval=(low, high),
        actual=staff.outcome.sum(),
        roc_auc=round(roc_auc_score(staff.outcome, scores), 4) if np.ptp(staff.outcome) else None,
        bands=_by_band(
            np.searchsorted([cutoffs.medium, cutoffs.high], scores, "right"), chances, staff
        ),
    )


def _by_band(bands: NDArray[np.intp], chances: Floats, staff: Examples) -> tuple[BandOutcome, ...]:
    people, predicted, actual = (
        np.bincount(bands, amounts, len(BANDS)) for amounts in (None, chances, staff.outcome)
    )
    if ((people > 0) & (people < SMALLEST_GROUP)).any():
        return ()
    return tuple(
        BandOutcome(
            band=band,
            people=people[at],
            predicted=round(predicted[at], 1),
            actual=round(actual[at]),
        )
        for at, band in enumerate(BANDS)
        if people[at]
    )
