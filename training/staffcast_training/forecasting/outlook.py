"""What the manifest holds about a dated model: its back-test, and how to forecast with it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

from staffcast.analysis.forecast.intervals import CONFIDENCE, leaver_intervals
from staffcast.bundle.back_test import BandOutcome, PastForecast
from staffcast.bundle.manifest import BANDS, Cutoffs
from staffcast.bundle.summary import Shocks, TrainingSummary
from staffcast.bundle.timing import Timing
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.odds import Floats
from staffcast_training.boosting.editions import DatedModel, Edition, Record, validation_from
from staffcast_training.dataset import CurrentStaff
from staffcast_training.evaluation.cutoffs import choose_cutoffs
from staffcast_training.examples import Examples
from staffcast_training.forecasting.timing import learn_timing
from staffcast_training.gokf.table import categories
from staffcast_training.periods import over_lengths
from staffcast_training.summary.background import Model
from staffcast_training.summary.summarise import calibration, describe, with_background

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
    cutoffs, summary = _on_the_day(model.edition, model.records, examples, staff, follow_up)

    probabilities = served(examples.select(model.columns).matrix)
    timing, month_margin = learn_timing(examples.windows, probabilities, current.months_apart)
    shocks = Shocks(
        shared=model.edition.level.margin,
        group=_group_margin(model.records, examples),
        month=month_margin,
    )
    summary = summary.model_copy(update={"shocks": shocks})
    summary = with_background(summary, staff.select(model.columns), served, model.seed)
    back_test = tuple(
        _past_forecast(record, model.records[:place], examples, follow_up)
        for place, record in enumerate(model.records)
    )
    return Outlook(cutoffs, summary, timing, back_test)


def _on_the_day(
    edition: Edition,
    before: Sequence[Record],
    examples: Examples,
    staff: Examples,
    follow_up: float | None,
) -> tuple[Cutoffs, TrainingSummary]:
    """An edition's cutoffs and summary. The outcomes of `staff` are not looked at."""
    assert examples.windows
    log_odds = edition.log_odds(staff.matrix)
    probabilities, learnt = expit(log_odds), edition.study.examples
    if before:
        rows, scores = validation_from(before, log_odds)
        outcome = examples.outcome[rows]
    else:  # the first edition has only its own rows to go by
        outcome, scores = learnt.outcome, edition.estimator.predict_proba(learnt.matrix)[:, 1]
    if follow_up is None:
        cutoffs = choose_cutoffs(outcome, scores)
    else:
        cutoffs = choose_cutoffs(np.zeros(len(staff), np.int8), probabilities, follow_up)

    # The level's error is a shock, so calibration is judged with each period's level put right.
    rows = np.concatenate([np.zeros(0, np.intp), *(record.period.rows for record in before)])
    levelled = expit(np.concatenate([[], *(record.levelled for record in before)]))
    line = calibration(
        examples.outcome[rows], over_lengths(levelled, examples.windows.lengths[rows])
    )
    summary = describe(staff.select(edition.study.search.kept), probabilities, scores, line, seed=0)
    assert learnt.windows
    rows_learnt = learnt.windows.recency.sum() / learnt.windows.overlap
    known = {"shocks": Shocks(shared=edition.level.margin), "effective_rows": round(rows_learnt)}
    return cutoffs, summary.model_copy(update=known)


def _past_forecast(
    record: Record, before: Sequence[Record], examples: Examples, follow_up: float | None
) -> PastForecast:
    assert examples.windows
    period, edition = record.period, record.edition
    first_day = examples.windows.days[period.rows] == period.start
    staff = examples.take(period.rows[first_day])
    assert staff.windows
    cutoffs, summary = _on_the_day(edition, before, examples, staff, follow_up)
    scores = expit(record.log_odds[first_day])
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


def _by_band(
    bands: np.typing.NDArray[np.intp], chances: Floats, staff: Examples
) -> tuple[BandOutcome, ...]:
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


def _group_margin(records: Sequence[Record], examples: Examples) -> float:
    """How far categories strayed from their forecasts on later dates, beyond noise and the year."""
    assert examples.windows
    z = norm.ppf((1 + CONFIDENCE) / 2)
    prior = (Shocks().group / z) ** 2
    errors, variances = [np.zeros(0)], [np.zeros(0)]
    for record in records:
        later, learnt = examples.take(record.period.rows), len(record.period.earlier)
        chances = over_lengths(expit(record.levelled), examples.windows.lengths[record.period.rows])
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
