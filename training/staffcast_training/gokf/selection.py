"""The GOKF search, and the check that its answer costs no accuracy."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from staffcast_training.examples import Examples, Rows
from staffcast_training.gokf.clusters import Clusters, cluster, filtered
from staffcast_training.gokf.fitness import Fitness, log_losses, prior
from staffcast_training.gokf.grasshopper import AGENTS, Floats, Mask, Round, minimise
from staffcast_training.gokf.table import column_order

SEARCH_ROWS = 3000
CHECK_ROWS = 15_000
# A loss counts as no worse within this share of itself, or of its lead over no model.
TOLERANCE = 0.015

# Out-of-fold log-odds for each row, from a model like the final one.
Rescore = Callable[[Examples], Floats]


@dataclass(frozen=True)
class Search:
    progress: tuple[Round, ...]  # after seeding, then after each round
    found: list[int]  # the swarm's best columns
    kept: list[int]  # the columns that passed the check
    clusters: Clusters
    searched: Rows  # the rows whose outcomes the swarm saw


def select(examples: Examples, seed: int, rescore: Rescore) -> Search:
    """Search on some of the rows, which must be shuffled, and check the answer on the others."""
    order = np.array(column_order(examples))
    examples = examples.take(np.arange(len(examples))[:CHECK_ROWS]).select(order.tolist())
    half, _ = next(examples.folds(2, seed))
    searched = half[:SEARCH_ROWS]
    unseen = np.flatnonzero(~np.isin(examples.groups, examples.groups[searched]))

    fitness = Fitness(examples.take(searched), seed, filtered)
    rng = np.random.default_rng(seed)
    relevance = fitness.relevance()
    progress = minimise(fitness, seed_swarm(relevance, rng), rng)
    found = fitness.ranked()[0]
    kept = _first_harmless(_widening(found, relevance), examples, unseen, rescore)
    return Search(
        progress=tuple(progress),
        found=sorted(order[found].tolist()),
        kept=sorted(order[kept].tolist()),
        clusters=cluster(examples.take(searched)),
        searched=searched,
    )


def seed_swarm(relevance: Floats, rng: np.random.Generator) -> Floats:
    """(agents, columns). Agents hold more and more of the most relevant, and the last holds all."""
    rank = np.argsort(np.argsort(-relevance, kind="stable"))
    sizes = np.geomspace(1, len(relevance), AGENTS).round()
    holds = rank < sizes[:, None]
    return (holds + rng.uniform(0.02, 0.98, holds.shape)) / 2


def _widening(mask: Mask, relevance: Floats) -> Iterator[Mask]:
    """The mask, then with 1, 2, 4... of the most relevant other columns, short of all."""
    others = [column for column in np.argsort(-relevance, kind="stable") if not mask[column]]
    extra = 0
    while extra < len(others):
        yield mask | np.isin(np.arange(len(mask)), others[:extra])
        extra = max(1, 2 * extra)


def _first_harmless(
    masks: Iterator[Mask], examples: Examples, unseen: Rows, rescore: Rescore
) -> Mask:
    """The first mask to match all columns, and beat none, on rows that the search never saw."""

    def losses(mask: Mask) -> Floats:
        scores = rescore(examples.select(np.flatnonzero(mask).tolist()))
        return log_losses(examples.outcome, scores)[unseen]

    everything = np.ones(len(examples.fields), bool)
    full = losses(everything)
    empty = log_losses(examples.outcome, np.full(len(examples), prior(examples.outcome)))[unseen]
    allowance = TOLERANCE * min(full.mean(), (empty - full).mean())
    for mask in masks:
        subset = losses(mask)
        if (
            _at_most(subset - full, errors=1) <= allowance
            and _at_most(subset - empty, errors=3) < 0
        ):
            return mask
    return everything


def _at_most(differences: Floats, errors: float) -> float:
    """The mean, plus some standard errors."""
    return float(differences.mean() + errors * differences.std() / np.sqrt(len(differences)))
