"""Ratings, on five levels."""

from dataclasses import dataclass
from typing import Literal, TypeVar

from staffcast.schema.fields.base import BLANK, Context, Named
from staffcast.values.numbers import small_number
from staffcast.values.odds import Floats
from staffcast.values.scales import (
    WordedScale,
    levels_of,
    plain_levels,
    unrated_words,
    word_and_number,
)
from staffcast.values.words import UnreadableError, Value, is_empty_field

Level = TypeVar("Level", float, Floats)


@dataclass(frozen=True, kw_only=True)
class Rating(Named):
    """A level from 1 to 5, whole or an average. Any other `scale` is stretched onto that."""

    kind: Literal["rating"] = "rating"
    group: str | None = None
    scale: tuple[float, float] | None = None
    words: WordedScale = ()  # where the training table gave it in words
    takes_blanks: bool = False  # no model of format 1 does

    @property
    def ends(self) -> tuple[float, float]:
        return self.scale or (1, 5)

    @property
    def expected(self) -> str:
        """What a value may be, for a message."""
        numbers = "a rating from {:g} to {:g}".format(*self.ends)
        if self.words:
            return f"{numbers}, or one of: {', '.join(level[0] for level in self.words)}"
        return numbers if self.scale else f'{numbers}, or a word such as "very good"'

    def read(self, value: Value, context: Context) -> float:
        if type(value) is int and 1 <= value <= 5 and self.scale is None:
            return value
        number = small_number(value)
        if number is None:
            word, number = word_and_number(value)
            if is_empty_field(value) or word in unrated_words():
                return self._blank()
            levels = levels_of(self.words) if self.words else plain_levels()
            if word in levels and (self.words or number is None):
                return levels[word]
        low, high = self.ends
        if number is None or not low <= number <= high:
            raise UnreadableError(f"expected {self.expected}")
        return 1 + 4 * (number - low) / (high - low)

    def on_scale(self, level: Level) -> Level:
        """A level from 1 to 5, as the table's own scale would write it."""
        low, high = self.ends
        return low + (level - 1) / 4 * (high - low)

    def word_for(self, level: float) -> str | None:
        """The first wording of the level. An average between two has none."""
        place = (level - 1) / 4 * (len(self.words) - 1)
        is_whole = abs(place - round(place)) < 1e-3
        return self.words[round(place)][0] if self.words and is_whole else None

    def _blank(self) -> float:
        if not self.takes_blanks:
            raise UnreadableError(
                "is blank, and this model version takes no blanks; fill it in, or train again"
            )
        return BLANK
