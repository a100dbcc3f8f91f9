"""Effects in plain words. They say what goes with a score, never what causes it."""

import math
from datetime import date

import numpy as np

from staffcast.bundle.manifest import Manifest
from staffcast.bundle.summary import Background
from staffcast.schema.fields import Category, Field, Flag, Number, Phrase, Rating, Tenure
from staffcast.tasks import Task
from staffcast.values.wording import count_of
from staffcast.values.words import Value

NEGLIGIBLE = 0.0005  # an effect that rounds to no percentage points

_SCORES = {"attrition": "risk of leaving", "performance": "chance of meeting goals"}
_NO_PHRASE = Phrase()
_GROUPED = 10_000  # a smaller number may be a year, which is neither rounded nor written 2,019


class Wording:
    """Values are encoded, so the words repeat only what the model made of a cell."""

    def __init__(self, manifest: Manifest) -> None:
        self._fields = manifest.inputs
        background = manifest.summary.background
        self._typical = background.typical or _middle_of(background)

    def fact(self, column: int, encoded: float, day: date) -> str:
        """`Tenure: 1.4 years (typical: 5.2 years).`"""
        field, typical = self._fields[column], self._typical[column]
        statement = _statement(field, on_day(field, encoded, day))
        statement = statement[:1].upper() + statement[1:]
        if typical is None:
            return f"{statement}."
        return f"{statement} (typical: {_typical(field, on_day(field, typical, day))})."


def association(task: Task, points: float) -> str:
    if not points:
        return f"This makes little or no difference to the {_SCORES[task]}."
    direction = "higher" if points > 0 else "lower"
    return (
        f"This is associated with a {direction} {_SCORES[task]}, "
        f"by {abs(points):.1f} percentage points."
    )


def on_day(field: Field, encoded: float, day: date) -> float:
    """The model sees money as of its training. People know it as it is paid on the day."""
    return field.as_paid(encoded, day) if isinstance(field, Number) else encoded


def plain_name(field: Field) -> str:
    """The model sees time served, whatever the column that it came from is called."""
    return "Tenure" if isinstance(field, Tenure) else field.header.replace("_", " ")


def plain_value(field: Field, encoded: float) -> Value:
    """An encoded value as a caller would write it. A blank or unseen one has no spelling."""
    if math.isnan(encoded):
        return None
    if isinstance(field, Category):
        return field.categories[int(encoded)] if encoded < field.unseen else None
    if isinstance(field, Flag):
        return bool(encoded)
    return _number(field, encoded)


def _number(field: Rating | Number | Tenure, encoded: float) -> float:
    if isinstance(field, Rating):
        return _significant(field.on_scale(encoded), 7)
    return _significant(round(encoded, 1) if isinstance(field, Tenure) else encoded, 7)


def _significant(number: float, digits: int) -> float:
    """float32 holds seven. A whole number becomes an int, so that it is written without `.0`."""
    number = float(f"{number:.{digits}g}")
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _statement(field: Field, encoded: float) -> str:
    phrase = field.phrase or _NO_PHRASE
    if math.isnan(encoded):
        return phrase.blank or f"{plain_name(field)}: blank"
    if encoded == 0 and phrase.zero:
        return phrase.zero
    if encoded < 0 and phrase.negative:
        return phrase.negative.replace("{}", _amount(field, -encoded))
    if phrase.text:
        return phrase.text.replace("{}", _amount(field, encoded))
    return f"{plain_name(field)}: {_amount(field, encoded)}"


def _typical(field: Field, encoded: float) -> str:
    if isinstance(field, Rating):
        return f"{round(field.on_scale(encoded), 1):g}"
    if isinstance(field, Number) and field.whole:
        encoded = round(encoded) if abs(encoded) < _GROUPED else _significant(encoded, 3)
    elif isinstance(field, Number):
        encoded = _significant(encoded, 3)
    has_sides = field.phrase is not None and field.phrase.negative is not None
    return f"+{_amount(field, encoded)}" if has_sides and encoded > 0 else _amount(field, encoded)


def _amount(field: Field, encoded: float) -> str:
    """The value with its unit."""
    if isinstance(field, Category):
        return str(plain_value(field, encoded) or "a rare or unseen value")
    if isinstance(field, Flag):
        return "yes" if encoded else "no"
    number = _number(field, encoded)
    if isinstance(field, Rating):
        mark, word = f"{number:.3g} out of {field.ends[1]:g}", field.word_for(encoded)
        return f"{word}, {mark}" if word else mark
    if isinstance(field, Tenure):
        return count_of(number, "year")
    if field.percent:
        return _with_unit(number, "%")
    if field.unit:
        return _with_unit(number, field.unit.removesuffix("s"))
    return _with_unit(number, (field.phrase or _NO_PHRASE).unit)


def _with_unit(number: float, unit: str | None) -> str:
    if unit == "%":
        return f"{_significant(round(number * 100, 1), 7):,}%"
    if unit is None:
        return f"{number:,}" if abs(number) >= _GROUPED else str(_significant(number, 5))
    if unit.islower():
        return count_of(_significant(round(number, 1), 7), unit)
    money = f"{abs(number):,.2f}".removesuffix(".00")
    sign = "-" if number < 0 else ""
    return f"{sign}{money} {unit}" if unit.isalpha() else f"{sign}{unit}{money}"


def _middle_of(background: Background) -> tuple[float | None, ...]:
    """For a bundle that saved nothing typical: the weighted median of its summary points."""
    points, weights = np.array(background.points, float), np.array(background.weights)
    middles: list[float | None] = []
    for values in points.T:
        known = ~np.isnan(values)
        if known.any():
            middle = np.quantile(values[known], 0.5, weights=weights[known], method="inverted_cdf")
            middles.append(float(middle))
        else:
            middles.append(None)
    return tuple(middles)
