"""Which worded scale a column is on, if any."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from staffcast.values.numbers import small_number
from staffcast.values.scales import (
    WordedScale,
    levels_of,
    unrated_words,
    usual_scales,
    word_and_number,
)
from staffcast_training.columns.column import Column

_MOSTLY = 0.9  # the rest are bad cells
_MOST_VALUES = 60


class _Fit(NamedTuple):
    """How well a scale reads a column."""

    share: float  # of the worded cells
    levels: int  # that its words fall on: a scale may take two of them for one level


def choose_scales(
    columns: Sequence[Column], named: Sequence[WordedScale]
) -> dict[str, WordedScale]:
    """By header, the scale that best fits a column, and among equals the whole table.

    "Good" is 4 on one scale and 3 on another, and one column may not show which is meant.
    Scales that the user `named` come before the usual ones.
    """
    scales = [*named, *usual_scales().values()]
    words = {column.header: _count_words(column) for column in columns}
    fits = {h: [_fit(found, scale) for scale in scales] for h, found in words.items() if found}
    fits = {header: found for header, found in fits.items() if max(found).share >= _MOSTLY}
    overall = np.sum(list(fits.values()), axis=0).tolist()

    def best(found: list[_Fit]) -> WordedScale:
        ranks = [
            (fit.share, at < len(named), fit.levels, overall[at]) for at, fit in enumerate(found)
        ]
        return scales[ranks.index(max(ranks))]

    return {header: best(found) for header, found in fits.items()}


def _fit(words: Counter[str], scale: WordedScale) -> _Fit:
    levels = {word: level for word, level in levels_of(scale).items() if word in words}
    return _Fit(sum(words[word] for word in levels) / words.total(), len(set(levels.values())))


def _count_words(column: Column) -> Counter[str]:
    """The rows that hold each word. A column of numbers has none, despite a stray one."""
    words: Counter[str] = Counter()
    if len(column.values) > _MOST_VALUES:
        return words
    has_bare_numbers = any(small_number(key) is not None for key in column.values)
    for key, rows in zip(column.keys, column.counts.tolist(), strict=True):
        word, number = word_and_number(key)
        # In `1 - Low, 2, 3, 4, 5 - High`, the numbers are the scale.
        is_number = small_number(key) is not None or (has_bare_numbers and number is not None)
        if key and not is_number and word not in unrated_words():
            words[word] += rows
    return words if words.total() > (1 - _MOSTLY) * column.filled.sum() else Counter()
