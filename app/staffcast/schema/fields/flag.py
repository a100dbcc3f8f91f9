"""Yes or no."""

from dataclasses import dataclass
from typing import Literal

from staffcast.schema.fields.base import BLANK, Context, Named
from staffcast.values.numbers import small_number
from staffcast.values.words import FLAGS, UnreadableError, Value, fold, is_blank


@dataclass(frozen=True, kw_only=True)
class Flag(Named):
    """Yes is 1 and no is 0."""

    kind: Literal["flag"] = "flag"

    def read(self, value: Value, context: Context) -> float:
        if value == 0 or value == 1:
            return float(value)
        if (flag := FLAGS.get(fold(value))) is not None:
            return flag
        if is_blank(value):
            return BLANK
        if (number := small_number(value)) in (0, 1):
            return number
        raise UnreadableError("expected yes or no")
