"""Quantities."""

from dataclasses import dataclass
from typing import Literal

from staffcast.schema.fields.base import BLANK, Context, Ranged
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

    def read(self, value: Value, context: Context) -> float:
        if type(value) is float or type(value) is int:
            number = self._fraction(value) if self.percent else value
        elif is_empty_field(value):
            return BLANK
        elif self.unit and is_duration(str(value)):
            number = read_duration(str(value), self.unit)
        else:
            number = self._from_text(str(value), context)
        if -LARGEST < number < LARGEST or number != number:
            return number
        raise UnreadableError("expected a finite number")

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
        if self.whole and not small.is_integer():
            return large
        fitting = [number for number in (small, large) if self.low <= number <= self.high]
        if self.whole and large in fitting:
            # Such a column never showed decimals, so only a saved mark can speak for them.
            if small not in fitting or self.decimal != ("." if small == with_point else ","):
                return large
        elif self.decimal:
            as_trained = with_point if self.decimal == "." else with_comma
            if as_trained in fitting or not fitting:
                return as_trained
        elif fitting == [small] and abs(large) > 10 * max(abs(self.low), abs(self.high)):
            return small
        elif fitting == [large] or (self.whole and not fitting and self.high >= 1000):
            return large
        raise UnreadableError("the separator could mark decimals or thousands; write it plainly")
