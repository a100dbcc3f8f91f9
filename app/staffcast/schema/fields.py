"""A model's inputs. Each kind of field turns one value into one number.

Fields are stored in the manifest, so a value means later what it meant in training.
"""

import math
from collections import Counter
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Annotated, Literal, NamedTuple

from pydantic import Discriminator

from staffcast.schema.dates import DAYS_PER_YEAR, DateOrder, read_date
from staffcast.schema.numbers import DecimalMark, bare_number, small_number, spell_number
from staffcast.schema.words import (
    FLAGS,
    LEVELS,
    UnreadableError,
    Value,
    fold,
    is_blank,
    is_empty_field,
)

BLANK = math.nan
LARGEST = 1e30  # well inside float32
LONGEST_TENURE = 100


class Context(NamedTuple):
    """The day of the prediction, and what the rest of a file's column proves about spelling."""

    today: date
    decimal: DecimalMark | None = None
    order: DateOrder | Literal["mixed"] | None = None


@dataclass(frozen=True, kw_only=True)
class _Named:
    name: str  # snake_case, as in requests and OpenAPI
    header: str  # as in the training file


@dataclass(frozen=True, kw_only=True)
class _Ranged(_Named):
    """`low` and `high` enclose the training values, rounded so that neither is one person's."""

    low: float
    high: float

    @property
    def far_range(self) -> tuple[float, float]:
        margin = (self.high - self.low) / 2
        return self.low - margin, self.high + margin

    def is_plausible(self, number: float) -> bool:
        low, high = self.far_range
        return low <= number <= high


@dataclass(frozen=True, kw_only=True)
class Rating(_Named):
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


@dataclass(frozen=True, kw_only=True)
class Number(_Ranged):
    """A quantity. As in a spreadsheet, `11%` is 0.11."""

    kind: Literal["number"] = "number"
    whole: bool = False
    decimal: DecimalMark | None = None  # None where the training file showed neither mark
    percent: bool = False  # the training file wrote percent signs

    def read(self, value: Value, context: Context) -> float:
        if type(value) is float or type(value) is int:
            number = self._fraction(value) if self.percent else value
        elif is_empty_field(value):
            return BLANK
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


@dataclass(frozen=True, kw_only=True)
class Flag(_Named):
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


@dataclass(frozen=True, kw_only=True)
class Category(_Named):
    """The position in `categories`. Unseen and rare values share the code after the last."""

    kind: Literal["category"] = "category"
    categories: tuple[str, ...]

    @property
    def unseen(self) -> int:
        return len(self.categories)

    @cached_property
    def _codes(self) -> dict[Value, int]:
        exact: dict[Value, int] = {text: code for code, text in enumerate(self.categories)}
        return {**{fold(text): code for text, code in exact.items()}, **exact}

    @cached_property
    def _codes_by_number(self) -> dict[float | None, int]:
        """A spreadsheet turns `01` into 1 or 1.0. That holds where no other category is a 1."""
        numbers = [bare_number(text) for text in self.categories]
        counts = Counter(numbers)
        return {n: code for code, n in enumerate(numbers) if n is not None and counts[n] == 1}

    def read(self, value: Value, context: Context) -> float:
        if (code := self._codes.get(value)) is not None:
            return code
        if value is not None and (code := self._codes.get(fold(value))) is not None:
            return code
        if is_empty_field(value):
            return BLANK
        return self._codes_by_number.get(bare_number(value), self.unseen)


@dataclass(frozen=True, kw_only=True)
class Tenure(_Ranged):
    """Years served on the day of the prediction, from a hire date or given as years.

    A hire date that has yet to come gives a negative number, and so draws a warning.
    """

    kind: Literal["tenure"] = "tenure"
    order: DateOrder | None = None

    @property
    def far_range(self) -> tuple[float, float]:
        low, high = super().far_range
        return max(0, low), high

    def read(self, value: Value, context: Context) -> float:
        years = small_number(value)
        if years is not None and 0 <= years < LONGEST_TENURE:
            return years
        # A file that proves its own order overrules the one that training saw.
        hired = read_date(value, None if context.order == "mixed" else context.order or self.order)
        return BLANK if hired is None else (context.today - hired).days / DAYS_PER_YEAR


Field = Annotated[Rating | Number | Flag | Category | Tenure, Discriminator("kind")]


def keys_of(field: Field) -> tuple[str, ...]:
    """The keys or headers under which a field's value may come."""
    others = ("hire_date", "tenure_years") if isinstance(field, Tenure) else ()
    return tuple(dict.fromkeys((field.name, field.header, *others)))
