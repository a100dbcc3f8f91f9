"""Time served."""

from dataclasses import dataclass
from typing import Literal

from staffcast.schema.fields.base import BLANK, Context, Ranged
from staffcast.values.dates import DAYS_PER_YEAR, DateOrder, read_date
from staffcast.values.durations import is_duration, read_duration
from staffcast.values.numbers import small_number
from staffcast.values.words import (
    Value,
)

LONGEST_TENURE = 100


@dataclass(frozen=True, kw_only=True)
class Tenure(Ranged):
    """Years served on the day of the prediction, from a hire date or given as a length of time.

    A hire date that has yet to come gives a negative number, and so draws a warning.
    """

    kind: Literal["tenure"] = "tenure"
    order: DateOrder | None = None

    def read(self, value: Value, context: Context) -> float:
        years = (
            read_duration(str(value), "years") if is_duration(str(value)) else small_number(value)
        )
        if years is not None and abs(years) < LONGEST_TENURE:
            return years
        hired = read_date(value, None if context.order == "mixed" else context.order or self.order)
        return BLANK if hired is None else (context.today - hired).days / DAYS_PER_YEAR
