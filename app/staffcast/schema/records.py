"""The Pydantic model of one record, built from a model's fields."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any, NamedTuple, NotRequired

import pydantic
from pydantic import (
    AliasChoices,
    StrictBool,
    StrictInt,
    TypeAdapter,
    ValidationError,
    WithJsonSchema,
)
from typing_extensions import TypedDict

from staffcast.errors import Problem, RecordError
from staffcast.schema.encoder import Encoder
from staffcast.schema.fields import Category, Context, Field, Flag, Number, Rating, Tenure, keys_of
from staffcast.values.words import Value, fold, snake_case

EMPLOYEE_ID = "employee_id"
LONGEST_TEXT = 1000
LONGEST_ID = 200

# JSON keys match exactly, unlike headers. An id that went unnoticed would leave
# a decision that erasure could not find.
_ID_SPELLINGS = [
    f"{employee}{gap}{id_}"
    for employee in ("employee", "Employee")
    for gap in ("", " ", "_")
    for id_ in ("id", "Id", "ID")
]

_Text = Annotated[str, pydantic.Field(strict=True, max_length=LONGEST_TEXT)]
_Float = Annotated[float, pydantic.Field(strict=True, allow_inf_nan=False)]
_Id = Annotated[str, pydantic.Field(strict=True, max_length=LONGEST_ID, pattern=r"^[^\x00]*$")]
_Int = Annotated[StrictInt, pydantic.Field(gt=-(2**53), lt=2**53)]


class Record(NamedTuple):
    """A valid record, holding nothing but what the model uses."""

    employee_id: str | int | None
    inputs: dict[str, Value]  # as sent, under snake_case names
    row: list[float]


class RecordReader:
    def __init__(self, title: str, encoder: Encoder, id_header: str | None) -> None:
        self.adapter: TypeAdapter[dict[str, Any]] = TypeAdapter(
            _record_model(title, encoder.fields, id_keys(id_header))
        )
        self._validator = self.adapter.validator
        self._encoder = encoder
        self._names = {key: field.name for field in encoder.fields for key in keys_of(field)}

    def read(self, record: object, today: date) -> Record:
        try:
            inputs = self._validator.validate_python(record)
        except ValidationError as error:
            raise RecordError(self._problems(error)) from None
        employee_id = inputs.pop(EMPLOYEE_ID, None)
        return Record(employee_id, inputs, self._encoder.encode(inputs, Context(today)))

    def name_of(self, key: str) -> str | None:
        """The snake_case name of the input that a key refers to."""
        return self._names.get(key)

    def _problems(self, error: ValidationError) -> list[Problem]:
        """One problem per field. Pydantic's own details would repeat the record."""
        messages: dict[str, str] = {}
        fields = {field.name: field for field in self._encoder.fields}
        for detail in error.errors(include_input=False):
            if not detail["loc"]:
                return [Problem("record", "expected a JSON object")]
            name = self._names.get(str(detail["loc"][0]), EMPLOYEE_ID)
            if detail["type"] == "missing":
                messages[name] = "is missing"
            elif name == EMPLOYEE_ID:
                messages[name] = f"expected an integer, or text of at most {LONGEST_ID} characters"
            else:
                messages[name] = f"expected {describe(fields[name])}"
        return [Problem(*item) for item in messages.items()]


def id_keys(id_header: str | None) -> tuple[str, ...]:
    """The keys or headers under which an employee's id may come."""
    trained = (id_header, snake_case(id_header)) if id_header else ()
    return tuple(dict.fromkeys((EMPLOYEE_ID, *trained)))


def id_text(employee_id: Value) -> str | None:
    """An id as the decision log holds it, so that 1042 and "1042" are one person."""
    text = employee_id if isinstance(employee_id, str) else fold(employee_id)
    return None if employee_id is None else text.strip() or None


def describe(field: Field) -> str:
    match field:
        case Rating(scale=(low, high)):
            return f"a rating from {low:g} to {high:g}"
        case Rating():
            return 'a level from 1 to 5, or a word such as "very good"'
        case Number():
            return "a finite number, or null"
        case Flag():
            return "yes, no or null"
        case Category():
            return f"a category of at most {LONGEST_TEXT} characters, or null"
        case Tenure():
            return "a hire date, the years served, or null"


def _record_model(title: str, fields: Sequence[Field], ids: Sequence[str]) -> Any:
    # A TypedDict validates straight into a dict, at half the cost of a BaseModel.
    members = {field.name: _member(field) for field in fields}
    aliases = AliasChoices(*dict.fromkeys((*ids, *_ID_SPELLINGS)))
    id_field = pydantic.Field(validation_alias=aliases, description="Echoed and logged.")
    members[EMPLOYEE_ID] = NotRequired[Annotated[_Id | _Int | None, id_field]]
    return TypedDict(title, members)  # type: ignore[operator]


def _member(field: Field) -> Any:
    value: Any = _Int | _Float | _Text
    if not isinstance(field, Rating):
        value = value | StrictBool | None
    details = pydantic.Field(
        validation_alias=AliasChoices(*keys_of(field)),
        union_mode="left_to_right",
    )
    return Annotated[value, details, WithJsonSchema(_json_schema(field))]


def _json_schema(field: Field) -> dict[str, Any]:
    """What OpenAPI shows. Which texts are readable is the field's to say, not a pattern's."""
    text = {"type": "string", "maxLength": LONGEST_TEXT}
    if isinstance(field, Rating):
        low, high = field.scale or (1, 5)
        level = {"type": "number" if field.scale else "integer", "minimum": low, "maximum": high}
        forms = [level, text]
    else:
        forms = [{"type": "number"}, text, {"type": "boolean"}, {"type": "null"}]
    return {"title": field.header, "description": f"Takes {describe(field)}.", "anyOf": forms}
