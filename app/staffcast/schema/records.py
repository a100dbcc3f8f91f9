"""What one record is, and what each of its inputs takes."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from staffcast.schema.fields import Category, Field, Flag, Number, Rating, Tenure
from staffcast.values.words import Value

EMPLOYEE_ID = "employee_id"
LONGEST_ID = 200
LONGEST_TEXT = 1000

EmployeeId = str | int | None


class Record(NamedTuple):
    """A valid record, holding nothing but what the model uses."""

    employee_id: EmployeeId
    inputs: dict[str, Value]  # as sent, under snake_case names
    row: Any  # (inputs,) encoded
    warnings: Sequence[str] = ()  # about the person, and not about any one input


def describe(field: Field) -> str:
    match field:
        case Rating():
            return f"{field.expected}, or null" if field.takes_blanks else field.expected
        case Number():
            return "a finite number, or null"
        case Flag():
            return "yes, no or null"
        case Category():
            return f"a category of at most {LONGEST_TEXT} characters, or null"
        case Tenure():
            return "a hire date, the years served, or null"
