"""Which worded scale a column is on, if any."""

from collections.abc import Sequence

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


def choose_scales(
    columns: Sequence[Column], named: Sequence[WordedScale]
) -> dict[str, WordedScale]:
    """By header, the scale that reads most of a column, and then most of the whole table.

    "Good" is 4 on one scale and 3 on another, and one column may not show which is meant.
    Scales that the user `named` come before the usual ones.
    """
    scales = [*named, *usual_scales().values()]
    shares = {column.header: _shares(column, scales) for column in columns}
    worded = {header: found for header, found in shares.items() if max(found) >= _MOSTLY}
    overall = [sum(found[at] for found in worded.values()) for at in range(len(scales))]

    def best(found: list[float]) -> WordedScale:
        places = range(len(scales))
        return scales[max(places, key=lambda at: (found[at], at < len(named), overall[at]))]

    return {header: best(found) for header, found in worded.items()}


def _shares(column: Column, scales: Sequence[WordedScale]) -> list[float]:
    """For each scale, the share of the column's worded cells that are on it."""
    if len(column.values) > _MOST_VALUES:
        return [0.0] * len(scales)
    filled = zip(column.keys, column.counts.tolist(), strict=True)
    words = [
        (word_and_number(key)[0], rows) for key, rows in filled if key and small_number(key) is None
    ]
    words = [(word, rows) for word, rows in words if word not in unrated_words()]
    total = sum(rows for _, rows in words)
    # A stray word among numbers does not put the column on that word's scale.
    if total < column.filled.sum() * (1 - _MOSTLY) or not total:
        return [0.0] * len(scales)
    return [
        sum(rows for word, rows in words if word in levels_of(scale)) / total for scale in scales
    ]
