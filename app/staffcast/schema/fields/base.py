"""What every kind of field has, and what it is told when it reads a value."""

import math
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from staffcast.schema.fields.phrase import Phrase
from staffcast.values.dates import DateOrder
from staffcast.values.numbers import DecimalMark

BLANK = math.nan


class Context(NamedTuple):
    """The day of the prediction, and what the rest of a file's column proves about spelling."""

    today: date
    decimal: DecimalMark | None = None
    order: DateOrder | Literal["mixed"] | None = None


@dataclass(frozen=True, kw_only=True)
class Named:
    name: str  # snake_case, as in requests and OpenAPI
    header: str  # as in the training file
    phrase: Phrase | None = None


@dataclass(frozen=True, kw_only=True)
class Ranged(Named):
    """`low` and `high` enclose the training values, rounded so that neither is one person's."""

    low: float
    high: float

    @property
    def far_range(self) -> tuple[float, float]:
        margin = (self.high - self.low) / 2
        return self.low - margin, self.high + margin

    @property
    def usual_range(self) -> tuple[float, float]:
        """Outside this a value draws a warning."""
        low, high = self.far_range
        return (max(0, low) if self.low >= 0 else low), high

    def is_plausible(self, number: float) -> bool:
        low, high = self.far_range
        return low <= number <= high
