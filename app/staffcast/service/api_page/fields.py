"""A model's record as JSON Schema: each input's plain type, and the text that may stand for it."""

from staffcast.bundle.manifest import Manifest
from staffcast.schema.fields import Category, Field, Flag, Number, Rating, Tenure
from staffcast.schema.records import EMPLOYEE_ID, LONGEST_ID
from staffcast.service.http.openapi import Schema

_NUMBER, _FLAG, _TEXT = {"type": "number"}, {"type": "boolean"}, {"type": "string"}
_BLANK = {"title": "Blank", "enum": [None, False]}  # Odoo writes false in an empty field
_EMPLOYEE_ID = {
    "type": ["string", "integer", "null"],
    "maxLength": LONGEST_ID,
    "description": "Echoed and logged. Usual headers, such as `Worker ID`, work too.",
}


def record_schema(manifest: Manifest, *, with_learnt: bool) -> Schema:
    """Categories and ranges were learnt from employees' data, so only a key sees them."""
    fields = {field.name: _field_schema(field, with_learnt) for field in manifest.inputs}
    return {
        "title": f"{manifest.task.capitalize()}Record",
        "description": "Every input must be present. Other keys are ignored and never stored.",
        "type": "object",
        "properties": fields | {EMPLOYEE_ID: _EMPLOYEE_ID},
        "required": list(fields),
    }


def _field_schema(field: Field, with_learnt: bool) -> Schema:
    schema: Schema = {"title": field.header, **_meaning(field)}
    if with_learnt and isinstance(field, Category):
        schema["description"] += f" Seen in training: {', '.join(map(_code, field.categories))}."
        schema["examples"] = list(field.categories)
    elif with_learnt and isinstance(field, Number | Tenure):
        schema["description"] += f" Training saw {field.low:,.10g} to {field.high:,.10g}."
    return schema


def _meaning(field: Field) -> Schema:
    match field:
        case Rating():
            low, high = field.ends
            level = {"type": "number", "minimum": low, "maximum": high}
            blanks = [_BLANK] if field.takes_blanks else []
            return _takes(f"A rating from {low:g} to {high:g}, or its word.", level, _TEXT, *blanks)
        case Number(percent=True):
            return _takes("A percentage: `0.11` or `11%`.", _NUMBER, _TEXT, _BLANK)
        case Number():
            return _takes("A number, or text such as `$92,368`.", _NUMBER, _TEXT, _BLANK)
        case Flag():
            return _takes("Yes or no: `true`, `1` or a word.", _FLAG, _TEXT, {"enum": [0, 1, None]})
        case Category():
            code = {"title": "A code", "anyOf": [_NUMBER, {"const": True}]}
            return _takes("A category. An unseen one draws a warning.", _TEXT, code, _BLANK)
        case Tenure():
            return _takes(
                "The hire date, such as `2021-03-15`, or years served.", _TEXT, _NUMBER, _BLANK
            )


def _takes(description: str, *forms: Schema) -> Schema:
    return {"description": description, "anyOf": list(forms)}


def _code(text: str) -> str:
    """Descriptions are Markdown, and a category must stay text in one."""
    return "`" + " ".join(text.replace("`", "'").split()) + "`"
