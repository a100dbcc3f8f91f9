"""GOKF on a dated table, where a column earns its place on later dates than it was learnt from."""

from collections.abc import Callable, Sequence

import numpy as np

from staffcast.schema.encoder import Matrix
from staffcast_training.additive import Additive, term_for
from staffcast_training.examples import Examples, Rows
from staffcast_training.gokf.clusters import cluster, filtered
from staffcast_training.gokf.fitness import Fitness, log_losses
from staffcast_training.gokf.grasshopper import Floats, minimise
from staffcast_training.gokf.selection import CHECK_ROWS, Search, columns_of, seed_swarm
from staffcast_training.gokf.table import label_counts, sample_rows
from staffcast_training.level import shift_to_match

# Exits are what is scarce, so the search's sample favours them.
SEARCH_EXITS, SEARCH_STAYS = 1000, 2000
PICTURED_ROWS = 2000
LEAST_GAIN = 1.0  # in log-likelihood, on the later dates
SHARE_OF_LEAD = 0.005  # that fewer columns may lose, of the best set's lead over no model
FEW_COLUMNS = 10
_TERM_STEPS = 4

# Given examples and a seed, a function from rows to log-odds, like that of the final model.
Learn = Callable[[Examples, int], Callable[[Matrix], Floats]]
EarlierAndLater = tuple[Examples, Examples]


def select_on_later_dates(examples: Examples, seed: int, learn: Learn) -> Search:
    assert examples.windows
    examples = examples.take(~np.isnat(examples.windows.periods))
    examples = examples.take(sample_rows(examples, CHECK_ROWS, seed))
    searched = examples.take(_search_rows(examples, seed))
    fitness = Fitness(searched, seed, filtered, later_folds(searched, seed))
    random = np.random.default_rng(seed)
    mask, progress = minimise(fitness, seed_swarm(fitness.relevance(), random), random)

    found = columns_of(mask)
    folds = [(examples.take(a), examples.take(b)) for a, b in later_folds(examples, seed)]
    earning = _earning(found, folds)
    choices = [earning, sorted({*earning, *found}), list(range(len(examples.fields)))]
    return Search(
        progress=tuple(progress),
        found=found,
        kept=_fewest_harmless([columns for columns in choices if columns], folds, learn, seed),
        clusters=cluster(searched.sample(PICTURED_ROWS, seed)),
        groups=np.unique(searched.groups),
    )


def later_folds(examples: Examples, seed: int) -> list[tuple[Rows, Rows]]:
    """The middle and the last third of the dates, each with the dates before it.

    Only a lone date is cut by person.
    """
    assert examples.windows
    days = examples.windows.days
    thirds = [part for part in np.array_split(np.unique(days), 3) if len(part)]
    folds = [
        (np.flatnonzero(days < part[0]), np.flatnonzero(np.isin(days, part))) for part in thirds[1:]
    ]
    folds = [(earlier, later) for earlier, later in folds if np.ptp(examples.outcome[earlier])]
    return folds or list(examples.folds(2, seed))


def _search_rows(examples: Examples, seed: int) -> Rows:
    rows = np.random.default_rng(seed).permutation(len(examples))
    left = examples.outcome[rows] == 1
    return np.union1d(rows[left][:SEARCH_EXITS], rows[~left][:SEARCH_STAYS])


def _earning(found: list[int], folds: Sequence[EarlierAndLater]) -> list[int]:
    """The search sees a sample and only common categories, so every row has a say here.

    A column earns its place if its term in an additive model lowers the later dates' loss. The
    search's columns are tried by leaving each out, and the others by adding the best in turn.
    """
    trials = [_AdditiveTrial(found, *fold) for fold in folds]
    kept = [at for at in found if sum(trial.loss_without(at) for trial in trials) > 0]
    others = [at for at in range(len(folds[0][0].fields)) if at not in found]
    gains = {at: sum(trial.gain_with(at) for trial in trials) for at in others}
    for column in sorted(others, key=gains.__getitem__, reverse=True):
        # Tried again, since a column that was added meanwhile may say the same.
        if gains[column] > LEAST_GAIN and sum(t.gain_with(column) for t in trials) > LEAST_GAIN:
            kept.append(column)
            for trial in trials:
                trial.keep_last()
    return sorted(kept)


class _AdditiveTrial:
    def __init__(self, columns: list[int], earlier: Examples, later: Examples) -> None:
        self._earlier, self._later = earlier, later
        self._labels = label_counts(earlier.fields)
        self._learnt = earlier.outcome.astype(np.float64), earlier.weights()
        labels = [self._labels[column] for column in columns]
        model = Additive(earlier.matrix[:, columns], labels, *self._learnt, stiffness=2)
        self._effects = dict(zip(columns, model.effects(later.matrix[:, columns]), strict=True))
        self._log_odds = [model.log_odds(part.matrix[:, columns]) for part in (earlier, later)]
        self._last = self._log_odds

    def loss_without(self, column: int) -> float:
        return -self._gain(self._log_odds[1] - self._effects[column])

    def gain_with(self, column: int) -> float:
        values, (earlier, later) = self._earlier.matrix[:, column], self._log_odds
        term = term_for(values, self._labels[column], stiffness=2)
        bins = term.bins(values)
        for _ in range(_TERM_STEPS):
            earlier = term.improve(bins, earlier, *self._learnt)
        self._last = [earlier, later + term.effects[term.bins(self._later.matrix[:, column])]]
        return self._gain(self._last[1])

    def keep_last(self) -> None:
        self._log_odds = self._last

    def _gain(self, log_odds: Floats) -> float:
        before = _losses(self._later, self._log_odds[1])
        return float((before - _losses(self._later, log_odds)).sum())


def _fewest_harmless(
    choices: list[list[int]], folds: Sequence[EarlierAndLater], learn: Learn, seed: int
) -> list[int]:
    """Each choice holds the one before it. Some columns matter only together, which trees see."""
    distinct = list({len(columns): columns for columns in choices}.values())
    if len(distinct) == 1:
        return distinct[0]

    def losses(columns: list[int]) -> Floats:
        return np.concatenate(
            [
                _losses(later, learn(earlier.select(columns), seed)(later.matrix[:, columns]))
                for earlier, later in folds
            ]
        )

    tried = [losses(columns) for columns in distinct]
    no_model = sum(_losses(later, np.zeros(len(later))).sum() for _, later in folds)
    best = min(tried, key=np.sum)
    allowance = SHARE_OF_LEAD * max(0, no_model - best.sum())
    for columns, own in zip(distinct[:-1], tried, strict=False):
        # Among a few columns, doubt speaks for keeping one. Among many, most are noise.
        error = (own - tried[-1]).std() * np.sqrt(len(own))
        doubt = error if len(distinct[-1]) <= FEW_COLUMNS else 0
        if own.sum() <= min(best.sum(), tried[-1].sum() - doubt) + allowance:
            return columns
    return distinct[-1]


def _losses(later: Examples, log_odds: Floats) -> Floats:
    """Log losses once the level is right, since no column should be judged by a bad year."""
    shift = shift_to_match(log_odds, float(later.outcome.sum()))
    return log_losses(later.outcome, log_odds + shift)
