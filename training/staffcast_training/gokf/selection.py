"""The GOKF search, and the check that its answer costs no accuracy."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from staffcast_training.examples import Examples
from staffcast_training.gokf.clusters import Clusters, cluster, filtered
from staffcast_training.gokf.fitness import Fitness, log_losses, prior
from staffcast_training.gokf.grasshopper import AGENTS, Floats, Mask, Round, minimise
from staffcast_training.gokf.table import dense_width, sample_rows

SEARCH_ROWS = 3000
CHECK_ROWS = 60_000
CHECK_CELLS = 3_000_000
# A loss is no worse if it rises by less than these shares of itself and of its lead over no model.
SHARE_OF_LOSS, SHARE_OF_LEAD = 0.03, 0.015

# Given examples and a seed, each row's out-of-fold log-odds from a model like the final one.
Rescore = Callable[[Examples, int], Floats]


@dataclass(frozen=True)
class Search:
    progress: tuple[Round, ...]  # after seeding, then after each round
    found: list[int]  # the swarm's best columns
    kept: list[int]  # the columns that passed the check
    clusters: Clusters
    groups: NDArray[np.int64]  # those whose outcomes the swarm saw


def select(examples: Examples, seed: int, rescore: Rescore) -> Search:
    """Search on some of the rows, and check the answer on the others."""
    most = min(CHECK_ROWS, CHECK_CELLS // dense_width(examples.fields))
    examples = examples.take(sample_rows(examples, most, seed))
    searched = search_sample(examples, seed)
    fitness = Fitness(searched, seed, filtered)
    relevance = fitness.relevance()
    rng = np.random.default_rng(seed)
    found, progress = minimise(fitness, seed_swarm(relevance, rng), rng)

    unseen = ~np.isin(examples.groups, searched.groups)
    kept = _first_harmless(_widening(found, relevance), examples, unseen, rescore, seed)
    return Search(
        progress=tuple(progress),
        found=columns_of(found),
        kept=columns_of(kept),
        clusters=cluster(searched),
        groups=np.unique(searched.groups),
    )


def search_sample(examples: Examples, seed: int) -> Examples:
    """No more than half of the groups, since a search flatters whatever it finds."""
    half = examples.take(next(examples.folds(2, seed))[0])
    return half.take(sample_rows(half, SEARCH_ROWS, seed))


def seed_swarm(relevance: Floats, rng: np.random.Generator) -> Floats:
    """(agents, columns). Agents hold more and more of the most relevant, and the last holds all."""
    rank = np.argsort(np.argsort(-relevance, kind="stable"))
    sizes = np.geomspace(1, len(relevance), AGENTS).round()
    holds = rank < sizes[:, None]
    return np.where(holds, 0.5, 0) + rng.uniform(0.01, 0.49, holds.shape)


def columns_of(mask: Mask) -> list[int]:
    return [int(column) for column in np.flatnonzero(mask)]


def _widening(mask: Mask, relevance: Floats) -> Iterator[Mask]:
    """The mask, then with 1, 2, 4... of the most relevant other columns, short of all."""
    others = [column for column in np.argsort(-relevance, kind="stable") if not mask[column]]
    extra = 0
    while extra < len(others):
        yield mask | np.isin(np.arange(len(mask)), others[:extra])
        extra = max(1, 2 * extra)


def _first_harmless(
    masks: Iterable[Mask], examples: Examples, unseen: Mask, rescore: Rescore, seed: int
) -> Mask:
    """The first mask that, on the unseen rows, is no worse than all columns and beats none."""

    def losses(mask: Mask) -> Floats:
        scores = rescore(examples.select(columns_of(mask)), seed)
        return log_losses(examples.outcome, scores)[unseen]

    everything = np.ones(len(examples.fields), bool)
    full = losses(everything)
    none = log_losses(examples.outcome, np.full(len(examples), prior(examples.outcome)))[unseen]
    allowance = min(SHARE_OF_LOSS * full.mean(), SHARE_OF_LEAD * (none - full).mean())
    for mask in masks:
        subset = losses(mask)
        if _at_most(subset - full, errors=1) <= allowance and _at_most(subset - none, errors=3) < 0:
            return mask
    return everything


def _at_most(differences: Floats, errors: float) -> float:
    """The mean, plus some standard errors."""
    return float(differences.mean() + errors * differences.std() / np.sqrt(len(differences)))
