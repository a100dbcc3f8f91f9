"""Ratings, on five levels."""

from dataclasses import dataclass
from typing import Literal

from staffcast.schema.fields.base import Context, Named
from staffcast.values.numbers import small_number
from staffcast.values.words import (
    LEVELS,
    UnreadableError,
    Value,
    fold,
)


@dataclass(frozen=True, kw_only=True)
class Rating(Named):
    """A level from 1 to 5. With `scale`, any number between its ends is stretched onto 1 to 5."""

    kind: Literal["rating"] = "rating"
    group: str | None = None
    scale: tuple[float, float] | None = None

    def read(self, value: Value, context: Context) -> float:
        if type(value) is int and 1 <= value <= 5 and self.scale is None:
            return value
        if level := LEVELS.get(fold(value).replace("_", " ").replace("-", " ")):
            return level
        number = small_number(value)
        if self.scale is None:
            if number in (1, 2, 3, 4, 5):
                return number
            raise UnreadableError('expected a level from 1 to 5, or a word such as "very good"')
        low, high = self.scale
        if number is not None and low <= number <= high:
            return 1 + 4 * (number - low) / (high - low)
        raise UnreadableError(f"expected a rating from {low:g} to {high:g}")

    def on_scale(self, level: float) -> float:
        """A level from 1 to 5, as the table's own scale would write it."""
        low, high = self.scale or (1, 5)
        return low + (level - 1) / 4 * (high - low)
