"""Effects in plain words. They say what goes with a score, never what causes it."""

import math

from staffcast.schema.fields import Category, Field, Flag, Number, Rating, Tenure
from staffcast.tasks import Task

_SCORES = {"attrition": "risk of leaving", "performance": "chance of meeting goals"}


def sentence(task: Task, field: Field, value: float, effect: float) -> str:
    """`value` is encoded, so the words repeat only what the model made of the cell."""
    points = round(abs(effect) * 100, 1)
    name = field.header.replace("_", " ")
    subject = f"{name[:1].upper()}{name[1:]} ({_spoken(field, value)})"
    if not points:
        return f"{subject} makes little or no difference to the {_SCORES[task]}."
    direction = "higher" if effect > 0 else "lower"
    return (
        f"{subject} is associated with a {direction} {_SCORES[task]}, "
        f"by {points:.1f} percentage points."
    )


def plain_value(field: Field, value: float) -> str | float | bool | None:
    """An encoded value as a caller would write it. A blank or unseen one has no spelling."""
    if math.isnan(value):
        return None
    match field:
        case Category():
            return field.categories[int(value)] if value < field.unseen else None
        case Flag():
            return bool(value)
        case Rating(scale=(low, high)):
            value = low + (value - 1) / 4 * (high - low)
        case Tenure():
            value = round(value, 1)
    number = float(f"{value:.7g}")  # all that float32 holds
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _spoken(field: Field, encoded: float) -> str:
    value = plain_value(field, encoded)
    if value is None:
        return "blank" if math.isnan(encoded) else "a rare or unseen value"
    if isinstance(value, str):
        return value
    match field:
        case Flag():
            return "yes" if value else "no"
        case Rating():
            return f"{value:.3g} out of {field.scale[1] if field.scale else 5:g}"
        case Tenure():
            return f"{value} year{'s' * (value != 1)}"
        case Number(percent=True):
            return f"{value * 100:.4g}%"
    return f"{value:,}" if abs(value) >= 10_000 else str(value)
