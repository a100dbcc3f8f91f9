"""The attrition model on a dated table, trained afresh for each of its last few years.

An edition is the whole recipe, run on the windows that had ended by some day. What the editions
before it got right and wrong on their later dates weighs its teacher and calibrates it. The last
edition is the one that is served, and the record of the others is the back-test.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from staffcast.schema.encoder import Matrix
from staffcast.tasks import Recipe
from staffcast.values.odds import Floats
from staffcast_training.boosting.model import AttritionModel
from staffcast_training.boosting.panel import Panel, quick_opinion, weigh
from staffcast_training.boosting.recipes import PAPER_CELLS
from staffcast_training.boosting.trees import distil, fit_published, shift_level
from staffcast_training.examples import Examples, Rows
from staffcast_training.fitted import Progress, Validation
from staffcast_training.gokf.later_dates import select_on_later_dates
from staffcast_training.gokf.selection import Search
from staffcast_training.gokf.table import sample_rows
from staffcast_training.level import Level, next_level, shift_to_match
from staffcast_training.periods import Period
from staffcast_training.teacher import invent_profiles, side_by_side

EDITIONS_BEFORE_THE_TEST = 4
FEWEST_EXITS_FOR_AN_EDITION = 20

# A larger table is sampled, which bounds time and memory.
PANEL_ROWS, PANEL_CELLS = 150_000, 3_000_000
LEVEL_ROWS = 400_000
PROFILES_PER_ROW, MOST_PROFILES = 10, 40_000
SWAPPED_SHARES = (0.0, 0.1, 0.25)


class _Study(NamedTuple):
    """The part of an edition that owes nothing to the others."""

    search: Search
    examples: Examples  # with the chosen columns only
    panel: Panel | None  # the paper's trees have no teacher


class Edition(NamedTuple):
    study: _Study
    estimator: Any
    level: Level

    def log_odds(self, matrix: Matrix) -> Floats:
        """`matrix` has every column that was offered."""
        return np.asarray(self.estimator.decision_function(matrix[:, self.study.search.kept]))


class Record(NamedTuple):
    """An edition, and what it said of the period that came next."""

    period: Period
    edition: Edition
    log_odds: Floats  # (the period's rows,)
    levelled: Floats  # the same, had it known that period's level


@dataclass(frozen=True)
class DatedModel(AttritionModel):
    edition: Edition
    records: tuple[Record, ...]  # earliest first
    editions: Mapping[int, Edition]  # by how many rows each knew, which only grows with time

    def refit(self, examples: Examples, progress: Progress) -> "DatedModel":
        return _fit(examples, self.editions, self.recipe, self.seed, progress)


def fit_dated(examples: Examples, recipe: Recipe, seed: int, progress: Progress) -> DatedModel:
    return _fit(examples, {}, recipe, seed, progress)


def validation_from(records: Sequence[Record], log_odds_now: Floats) -> Validation:
    """The earlier editions' scores on later dates, at the level of these log-odds."""
    rows = np.concatenate([record.period.rows for record in records])
    levelled = np.concatenate([record.levelled for record in records])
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
    studied = side_by_side(lambda rows: _study(examples.take(rows), recipe, seed), wanted)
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
        return _edition(studies[len(rows)], known, weigh(lessons), seed)

    editions = {**done, **dict(zip(map(len, wanted), side_by_side(edit, wanted), strict=True))}
    edition = editions[len(examples)]
    with threadpool_limits(1):
        records = tuple(_record(examples, p, editions[len(p.earlier)]) for p in periods)
        validation = _validation(examples, edition, records, recipe, seed)
    search, fields = edition.study.search, edition.study.examples.fields
    return DatedModel(
        edition.estimator, fields, search, validation, recipe, seed, edition, records, editions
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


def _study(known: Examples, recipe: Recipe, seed: int) -> _Study:
    search = select_on_later_dates(known, seed, quick_opinion)
    cells = PAPER_CELLS if recipe == "paper" else PANEL_CELLS
    chosen = known.select(search.kept)
    chosen = chosen.take(sample_rows(chosen, min(PANEL_ROWS, cells // len(search.kept)), seed))
    return _Study(search, chosen, None if recipe == "paper" else Panel(chosen, seed))


def _opinions(study: _Study, later: Examples) -> Floats | None:
    return study.panel.opinions(later.matrix[:, study.search.kept]) if study.panel else None


def _importance(period: Period, known: Examples) -> float:
    assert known.windows
    return float(known.windows.recency[known.windows.periods == period.start].mean())


def _edition(study: _Study, known: Examples, weights: Floats, seed: int) -> Edition:
    chosen = study.examples
    if study.panel is None:
        estimator = fit_published(chosen, seed)
    else:
        profiles = _profiles(chosen, seed)
        scores = study.panel.opinions(profiles) @ weights
        scores += shift_to_match(scores, float(chosen.outcome.mean() * len(scores)))
        estimator = distil(chosen, profiles, scores, seed)
    assert known.windows
    counted = known.take(~np.isnat(known.windows.periods)).sample(LEVEL_ROWS, seed)
    level = next_level(counted, estimator.decision_function(counted.matrix[:, study.search.kept]))
    shift_level(estimator, level.shift)
    return Edition(study, estimator, level)


def _profiles(examples: Examples, seed: int) -> Matrix:
    """Recent people, some with a few values swapped."""
    assert examples.windows
    count, recency = min(PROFILES_PER_ROW * len(examples), MOST_PROFILES), examples.windows.recency
    rows = np.random.default_rng(seed).choice(len(examples), 4 * count, p=recency / recency.sum())
    return invent_profiles(examples.matrix[rows], count, seed, SWAPPED_SHARES).matrix


def _record(examples: Examples, period: Period, edition: Edition) -> Record:
    later = examples.take(period.rows)
    assert later.windows
    log_odds = edition.log_odds(later.matrix)
    shift = shift_to_match(log_odds, float(later.outcome.sum()), later.windows.lengths)
    return Record(period, edition, log_odds, log_odds + shift)


def _validation(
    examples: Examples, edition: Edition, records: Sequence[Record], recipe: Recipe, seed: int
) -> Validation:
    """With no later date to go by, each half of the people is scored by an edition of the other."""
    assert examples.windows
    latest = examples.windows.by_period()[-1]
    if not records:

        def record(fold: tuple[Rows, Rows]) -> Record:
            known = examples.take(fold[0])
            other = _edition(_study(known, recipe, seed), known, weigh([]), seed)
            return _record(examples, Period(latest.start, *fold), other)

        records = side_by_side(record, list(examples.folds(2, seed)))
    return validation_from(records, edition.log_odds(examples.matrix[latest.rows]))
