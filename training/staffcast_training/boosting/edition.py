"""One run of the recipe on a dated table: its columns, its teacher, its trees and their level."""

from typing import Any, NamedTuple

import numpy as np

from staffcast.schema.encoder import Matrix
from staffcast.tasks import Recipe
from staffcast.values.odds import Floats
from staffcast_training.boosting.panel import Panel, quick_opinion
from staffcast_training.boosting.recipes import PAPER_CELLS
from staffcast_training.boosting.trees import distil, fit_published, shift_level
from staffcast_training.examples import Examples
from staffcast_training.gokf.later_dates import select_on_later_dates
from staffcast_training.gokf.selection import Search
from staffcast_training.gokf.table import sample_rows
from staffcast_training.level import NextLevel, next_level, shift_to_match
from staffcast_training.teacher import invent_profiles

# A larger table is sampled, which bounds time and memory.
PANEL_ROWS, PANEL_CELLS = 150_000, 3_000_000
LEVEL_ROWS = 400_000
PROFILES_PER_ROW, MOST_PROFILES = 10, 80_000
LEAST_SHARE = 0.0006  # the signal is faint, and much of it lies in small teams
SWAPPED_SHARES = (0.0, 0.1, 0.25)


class Study(NamedTuple):
    """The part of an edition that owes nothing to the others."""

    search: Search
    examples: Examples  # with the chosen columns only
    panel: Panel | None  # the paper's trees have no teacher


class Edition(NamedTuple):
    study: Study
    estimator: Any
    level: NextLevel

    def log_odds(self, matrix: Matrix) -> Floats:
        """`matrix` has every column that was offered."""
        return np.asarray(self.estimator.decision_function(matrix[:, self.study.search.kept]))


def make_study(known: Examples, recipe: Recipe, seed: int) -> Study:
    search = select_on_later_dates(known, seed, quick_opinion)
    cells = PAPER_CELLS if recipe == "paper" else PANEL_CELLS
    chosen = known.select(search.kept)
    chosen = chosen.take(sample_rows(chosen, min(PANEL_ROWS, cells // len(search.kept)), seed))
    return Study(search, chosen, None if recipe == "paper" else Panel(chosen, seed))


def make_edition(study: Study, known: Examples, weights: Floats, seed: int) -> Edition:
    """`weights` are for the teacher's members."""
    chosen = study.examples
    if study.panel is None:
        estimator = fit_published(chosen, seed)
    else:
        profiles = _profiles(chosen, seed)
        scores = study.panel.opinions(profiles) @ weights
        scores += shift_to_match(scores, float(chosen.outcome.mean() * len(scores)))
        estimator = distil(chosen, profiles, scores, seed, LEAST_SHARE)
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
