"""Making a table of each person's latest values safe to learn from.

Such a table holds a leaver's values as they stood at the exit, and everyone else's as they stand at
the export. On an earlier prediction date, whoever went on to stay therefore shows the ratings,
raises and promotions of years that had yet to come. Today's staff show what is usual at each
tenure, so each value is wound back to the tenure that its person had on that date.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Category, Field
from staffcast.values.odds import Floats

# How many of today's staff, nearest in tenure, show what is usual at that tenure.
_PEERS_SHARE, _FEWEST_PEERS, _MOST_PEERS = 0.03, 20, 120
_LEAST_CORRELATION = 0.1
_STANDARD_ERRORS = 2.5
_PIECE_ROWS = 20_000


class Tenures(NamedTuple):
    """In years."""

    predicted: Floats  # (cases,) on the prediction date
    written: Floats  # (cases,) when the row's values were last true
    current: Floats  # (today's staff,)


class Rewound(NamedTuple):
    values: Matrix  # (cases,)
    follows_tenure: bool


def rewind(field: Field, values: Matrix, current: Matrix, tenures: Tenures, seed: int) -> Rewound:
    """`values` are the cases' latest, and `current` those of today's staff.

    A blank is never kept, since "no rating" mostly means "left before the first review". Cases are
    given blanks at random instead, as often as today's staff have them at the same tenure.
    """
    random = np.random.default_rng(seed)
    # Ties in tenure are shuffled, so that no group of peers depends on the table's order.
    order = np.lexsort((random.random(len(current)), tenures.current))
    current, served = current[order], tenures.current[order]
    known = ~np.isnan(current)
    if known.sum() < _FEWEST_PEERS:
        # Next to nobody who will be scored has a value, so there is nothing to learn for them.
        return Rewound(random.permutation(values), follows_tenure=False)

    usual = _Usual(field, current[known], served[known], random)
    rewound = usual.wound_back(values, tenures) if usual.follows_tenure else values
    rewound = np.where(np.isnan(values), usual.draw(tenures.predicted), rewound)
    peer = _first_peer(served, tenures.predicted) + random.integers(
        _peers(served), size=len(values)
    )
    return Rewound(np.where(known[peer], rewound, np.nan), usual.follows_tenure)


class _Usual:
    """The values of today's staff, in order of tenure."""

    def __init__(
        self, field: Field, values: Matrix, served: Floats, random: np.random.Generator
    ) -> None:
        self._served, self._random = served, random
        self._levels, level = np.unique(values, return_inverse=True)
        ranks = _ranks(served)
        if isinstance(field, Category):
            # Categories line up by their holders' tenure, as job levels do.
            means = np.bincount(level, ranks) / np.bincount(level)
            self._levels, level = self._levels[means.argsort()], means.argsort().argsort()[level]
            explained = np.sort(means)[level].var() / max(ranks.var(), 1e-9)
            free = len(means) - 1
        else:
            varies = np.ptp(level) and np.ptp(ranks)
            explained = np.corrcoef(_ranks(level), ranks)[0, 1] ** 2 if varies else 0
            free = 1
        self._is_category, self._places = isinstance(field, Category), level
        by_chance = (np.sqrt(free - 0.5) + _STANDARD_ERRORS / np.sqrt(2)) ** 2 if free else 0
        self.follows_tenure = bool(
            explained > max(by_chance / len(values), free / len(values) + _LEAST_CORRELATION**2)
        )

    def draw(self, served: Floats) -> Matrix:
        """The value of a random peer at each tenure."""
        steps = self._random.integers(_peers(self._served), size=len(served))
        drawn: Matrix = self._levels[self._places[_first_peer(self._served, served) + steps]]
        return drawn

    def wound_back(self, values: Matrix, tenures: Tenures) -> Matrix:
        """The value with the same rank among peers at the earlier tenure."""
        places, is_usual = self._place_of(values)
        earlier = np.empty(len(values), np.intp)
        for piece in np.array_split(np.arange(len(values)), 1 + len(values) // _PIECE_ROWS):
            peers, own = self._peers_at(tenures.written[piece]), places[piece, np.newaxis]
            below, equal = (peers < own).sum(axis=1), (peers == own).sum(axis=1)
            rank = (below + self._random.random(len(piece)) * (equal + 1)) / (peers.shape[1] + 1)
            peers = np.sort(self._peers_at(tenures.predicted[piece]), axis=1)
            earlier[piece] = peers[np.arange(len(piece)), (rank * peers.shape[1]).astype(np.intp)]
        return np.where(is_usual, self._levels[earlier], self.draw(tenures.predicted))

    def _place_of(self, values: Matrix) -> tuple[Floats, NDArray[np.bool_]]:
        """Each value's place among the levels, and whether it has one."""
        if not self._is_category:
            below, up_to = (self._levels.searchsorted(values, side) for side in ("left", "right"))
            return (below + up_to - 1) / 2, ~np.isnan(values)
        order = self._levels.argsort()
        places = order[self._levels.searchsorted(values, sorter=order).clip(max=len(order) - 1)]
        return places.astype(np.float64), self._levels[places] == values

    def _peers_at(self, served: Floats) -> NDArray[np.intp]:
        """(tenures, peers) places."""
        first = _first_peer(self._served, served)
        return np.asarray(self._places[first[:, np.newaxis] + np.arange(_peers(self._served))])


def _ranks(values: NDArray[np.number]) -> Floats:
    return pl.Series(values).rank().to_numpy().astype(np.float64)


def _peers(served: Floats) -> int:
    return int(np.clip(_PEERS_SHARE * len(served), _FEWEST_PEERS, _MOST_PEERS))


def _first_peer(served: Floats, wanted: Floats) -> NDArray[np.intp]:
    """Where, in the sorted tenures, the peers of each wanted tenure begin."""
    middle = (served.searchsorted(wanted, "left") + served.searchsorted(wanted, "right")) // 2
    count = _peers(served)
    return np.asarray(np.clip(middle - count // 2, 0, len(served) - count))
