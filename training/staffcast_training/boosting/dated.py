"""The attrition model on a dated table, trained afresh for each of its last few years.

An edition is the whole recipe, run on the windows that had ended by some day. What the editions
before it got right and wrong on their later dates weighs its teacher and calibrates it. The last
edition is the one that is served, and the record of the others is the back-test.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from staffcast.tasks import Recipe
from staffcast.values.odds import Floats
from staffcast_training.boosting.edition import Edition, Study, make_edition, make_study
from staffcast_training.boosting.model import AttritionModel
from staffcast_training.boosting.panel import weigh
from staffcast_training.examples import Examples, Rows
from staffcast_training.fitted import Progress, Validation
from staffcast_training.level import shift_to_match
from staffcast_training.periods import Period
from staffcast_training.teacher import side_by_side

EDITIONS_BEFORE_THE_TEST = 4
FEWEST_EXITS_FOR_AN_EDITION = 20


class LaterTest(NamedTuple):
    """An edition, and what it said of the period that came next."""

    period: Period
    edition: Edition
    log_odds: Floats  # (the period's rows,)
    levelled: Floats  # the same, had it known that period's level


@dataclass(frozen=True)
class DatedModel(AttritionModel):
    edition: Edition
    tests: tuple[LaterTest, ...]  # earliest first
    editions: Mapping[int, Edition]  # by how many rows each knew, which only grows with time

    def refit(self, examples: Examples, progress: Progress) -> "DatedModel":
        return _fit(examples, self.editions, self.recipe, self.seed, progress)


def fit_dated(examples: Examples, recipe: Recipe, seed: int, progress: Progress) -> DatedModel:
    return _fit(examples, {}, recipe, seed, progress)


def validation_from(tests: Sequence[LaterTest], log_odds_now: Floats) -> Validation:
    """The earlier editions' scores on later dates, at the level of these log-odds."""
    rows = np.concatenate([test.period.rows for test in tests])
    levelled = np.concatenate([test.levelled for test in tests])
    shift = shift_to_match(levelled, float(expit(log_odds_now).mean() * len(rows)))
    order = rows.argsort()
    return Validation(rows[order], expit(levelled + shift)[order])


def _fit(
    examples: Examples, done: Mapping[int, Edition], recipe: Recipe, seed: int, progress: Progress
) -> DatedModel:
    periods = _periods(examples, done)
    everything = np.arange(len(examples))
    wanted = [period.earlier for period in periods if len(period.earlier) not in done]
    wanted = [everything, *reversed(wanted)]  # the slowest first

    progress("Choosing the columns")
    studied = side_by_side(lambda rows: make_study(examples.take(rows), recipe, seed), wanted)
    studies = {size: edition.study for size, edition in done.items()}
    studies |= {len(rows): study for rows, study in zip(wanted, studied, strict=True)}

    progress("Fitting the trees")
    with threadpool_limits(1):
        opinions = [_opinions(studies[len(p.earlier)], examples.take(p.rows)) for p in periods]

    def edit(rows: Rows) -> Edition:
        known = examples.take(rows)
        lessons = [
            (said, examples.outcome[period.rows], _importance(period, known))
            for period, said in zip(periods, opinions, strict=True)
            if len(period.earlier) < len(rows) and said is not None
        ]
        return make_edition(studies[len(rows)], known, weigh(lessons), seed)

    editions = {**done, **dict(zip(map(len, wanted), side_by_side(edit, wanted), strict=True))}
    edition = editions[len(examples)]
    with threadpool_limits(1):
        tests = tuple(_test_later(examples, p, editions[len(p.earlier)]) for p in periods)
        validation = _validation(examples, edition, tests, recipe, seed)
    search, fields = edition.study.search, edition.study.examples.fields
    return DatedModel(
        edition.estimator, fields, search, validation, recipe, seed, edition, tests, editions
    )


def _periods(examples: Examples, done: Mapping[int, Edition]) -> list[Period]:
    """Those that an edition is to predict."""
    assert examples.windows
    fewest = FEWEST_EXITS_FOR_AN_EDITION * examples.windows.overlap
    periods = [
        period
        for period in examples.windows.testable_periods()
        if len(period.earlier) in done or examples.outcome[period.earlier].sum() >= fewest
    ]
    if done:
        return [period for period in periods if len(period.earlier) >= min(done)]
    return periods[-EDITIONS_BEFORE_THE_TEST:]


def _opinions(study: Study, later: Examples) -> Floats | None:
    return study.panel.opinions(later.matrix[:, study.search.kept]) if study.panel else None


def _importance(period: Period, known: Examples) -> float:
    assert known.windows
    return float(known.windows.recency[known.windows.periods == period.start].mean())


def _test_later(examples: Examples, period: Period, edition: Edition) -> LaterTest:
    later = examples.take(period.rows)
    assert later.windows
    log_odds = edition.log_odds(later.matrix)
    shift = shift_to_match(log_odds, float(later.outcome.sum()), later.windows.lengths)
    return LaterTest(period, edition, log_odds, log_odds + shift)


def _validation(
    examples: Examples, edition: Edition, tests: Sequence[LaterTest], recipe: Recipe, seed: int
) -> Validation:
    """With no later date to go by, each half of the people is scored by an edition of the other."""
    assert examples.windows
    latest = examples.windows.by_period()[-1]
    if not tests:

        def test(fold: tuple[Rows, Rows]) -> LaterTest:
            known = examples.take(fold[0])
            other = make_edition(make_study(known, recipe, seed), known, weigh([]), seed)
            return _test_later(examples, Period(latest.start, *fold), other)

        tests = side_by_side(test, list(examples.folds(2, seed)))
    return validation_from(tests, edition.log_odds(examples.matrix[latest.rows]))
