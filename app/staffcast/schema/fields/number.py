"""Quantities."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np

from staffcast.schema.fields.base import BLANK, Context, Ranged
from staffcast.schema.fields.inflation import Inflation
from staffcast.values.durations import TimeUnit, is_duration, read_duration
from staffcast.values.numbers import DecimalMark, spell_number
from staffcast.values.words import (
    UnreadableError,
    Value,
    is_empty_field,
)

LARGEST = 1e30  # well inside float32


@dataclass(frozen=True, kw_only=True)
class Number(Ranged):
    """A quantity. As in a spreadsheet, `11%` is 0.11."""

    kind: Literal["number"] = "number"
    whole: bool = False
    decimal: DecimalMark | None = None  # None where the training file showed neither mark
    percent: bool = False  # the training file wrote percent signs
    unit: TimeUnit | None = None  # the training file wrote lengths of time, counted in this
    inflation: Inflation | None = None  # of money, which is encoded as of the training table's end

    def read(self, value: Value, context: Context) -> float:
        if type(value) is float or type(value) is int:
            number = self._fraction(value) if self.percent else value
        elif is_empty_field(value):
            return BLANK
        elif self.unit and is_duration(str(value)):
            number = read_duration(str(value), self.unit)
        else:
            number = self._from_text(str(value), context)
        if abs(number) >= LARGEST:
            raise UnreadableError("expected a finite number")
        if self.inflation:  # rounded first, as it is in a whole column
            return float(np.float32(number)) / self.inflation.level(context.today)
        return number

    def as_paid(self, encoded: float, day: date) -> float:
        """The amount that `read` encodes like this on that day."""
        if self.inflation is None or encoded != encoded:
            return encoded
        amount = encoded * self.inflation.level(day)
        return float(round(amount, 0 if self.whole else 2))

    def _from_text(self, text: str, context: Context) -> float:
        spelling = spell_number(text)
        if spelling.percent:  # 1,234% is far likelier a little than a lot
            return self._percentage(spelling.under("," if "," in text else ".") or 0)
        number = spelling.under(context.decimal)
        if number is None:
            number = self._settle_mark(spelling.under(".") or 0, spelling.under(",") or 0)
        return self._fraction(number) if self.percent else number

    def _percentage(self, points: float) -> float:
        """Where training had bare numbers, their range tells points from fractions."""
        largest = max(abs(self.low), abs(self.high))
        if self.percent or largest <= (1 if self.whole else 2):
            return points / 100
        if self.whole or largest > 5:
            return points
        raise UnreadableError("had no % sign in training; write it as it was written there")

    def _fraction(self, number: float) -> float:
        if abs(number) >= 1 and not self.is_plausible(number):
            raise UnreadableError("is a percentage: add a % sign, or send a fraction")
        return number

    def _settle_mark(self, with_point: float, with_comma: float) -> float:
        """Read `1,234` as training did, unless the training values speak against that."""
        small, large = sorted((with_point, with_comma), key=abs)
        as_trained = {".": with_point, ",": with_comma}[self.decimal] if self.decimal else None
        small_fits, large_fits = (self.low <= number <= self.high for number in (small, large))
        neither_fits = not small_fits and not large_fits
        if self.whole and not small.is_integer():
            return large
        if self.whole and large_fits:
            # Such a column never showed decimals, so only a saved mark can speak for them.
            may_be_small = small_fits and as_trained == small
            if not may_be_small:
                return large
        elif as_trained is not None:
            if self.low <= as_trained <= self.high or neither_fits:
                return as_trained
        elif small_fits and abs(large) > 10 * max(abs(self.low), abs(self.high)):
            return small
        elif not small_fits and (large_fits or (self.whole and self.high >= 1000)):
            return large
        raise UnreadableError("the separator could mark decimals or thousands; write it plainly")
