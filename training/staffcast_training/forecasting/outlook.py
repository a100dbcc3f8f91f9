"""What the manifest holds about a dated model: its back-test, and how to forecast with it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from scipy.stats import norm

from staffcast.analysis.forecast.intervals import CONFIDENCE
from staffcast.bundle.back_test import PastForecast
from staffcast.bundle.manifest import Cutoffs
from staffcast.bundle.summary import Shocks, TrainingSummary
from staffcast.bundle.timing import Timing
from staffcast_training.boosting.dated import DatedModel, LaterTest
from staffcast_training.dataset import CurrentStaff
from staffcast_training.examples import Examples
from staffcast_training.forecasting.back_test import past_forecast
from staffcast_training.forecasting.day import on_the_day
from staffcast_training.forecasting.timing import learn_timing
from staffcast_training.gokf.table import categories
from staffcast_training.periods import over_lengths
from staffcast_training.summary.background import Model
from staffcast_training.summary.summarise import with_background

_FEWEST_CURRENT = 50
_PRIOR_GROUPS = 4


class Outlook(NamedTuple):
    cutoffs: Cutoffs
    summary: TrainingSummary
    timing: Timing | None = None
    back_test: tuple[PastForecast, ...] = ()


def look_ahead(
    model: DatedModel,
    served: Model,
    examples: Examples,
    current: CurrentStaff,
    follow_up: float | None,
) -> Outlook:
    """The summary and the cutoffs describe today's staff, who are the ones to be scored."""
    assert examples.windows
    matrix = current.matrix
    if len(matrix) < _FEWEST_CURRENT:
        matrix = examples.matrix[examples.windows.days == examples.windows.days.max()]
    staff = Examples(
        examples.fields, matrix, np.zeros(len(matrix), np.int8), np.arange(len(matrix))
    )
    cutoffs, summary = on_the_day(model.edition, model.tests, examples, staff, follow_up)

    probabilities = served(examples.select(model.columns).matrix)
    timing, month_margin = learn_timing(examples.windows, probabilities, current.months_apart)
    shocks = Shocks(
        shared=model.edition.level.margin,
        group=_group_margin(model.tests, examples),
        month=month_margin,
    )
    summary = summary.model_copy(update={"shocks": shocks})
    summary = with_background(summary, staff.select(model.columns), served, model.seed)
    back_test = tuple(
        past_forecast(test, model.tests[:place], examples, follow_up)
        for place, test in enumerate(model.tests)
    )
    return Outlook(cutoffs, summary, timing, back_test)


def _group_margin(tests: Sequence[LaterTest], examples: Examples) -> float:
    """How far categories strayed from their forecasts on later dates, beyond noise and the year."""
    assert examples.windows
    z = norm.ppf((1 + CONFIDENCE) / 2)
    prior = (Shocks().group / z) ** 2
    errors, variances = [np.zeros(0)], [np.zeros(0)]
    for test in tests:
        later, learnt = examples.take(test.period.rows), len(test.period.earlier)
        chances = over_lengths(expit(test.levelled), examples.windows.lengths[test.period.rows])
        # The interval's noise already allows for the rows that were learnt from.
        sampling = 1 + len(later) * examples.windows.overlap / learnt
        for column in categories(examples.fields):
            groups = np.nan_to_num(later.matrix[:, column] + 1).astype(np.intp)
            spread = np.bincount(groups, chances * (1 - chances))
            sizeable = (spread >= 2) & (spread < spread.sum() / 2)
            errors.append(np.bincount(groups, later.outcome - chances)[sizeable] / spread[sizeable])
            variances.append(sampling / spread[sizeable])
    error, noise = np.concatenate(errors), np.concatenate(variances)
    variance = prior
    for _ in range(5):  # a group's worth depends on the answer
        worth = (variance / (variance + noise)) ** 2
        # A unit that was closed down is not a year like the others.
        excess = np.minimum(error**2, 9 * (variance + noise)) - noise
        variance = (_PRIOR_GROUPS * prior + max(0, worth @ excess)) / (_PRIOR_GROUPS + worth.sum())
    return round(float(z * np.sqrt(variance)), 4)
