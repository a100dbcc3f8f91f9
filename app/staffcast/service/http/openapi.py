"""How a route that reads its own body describes it. api_page/ fills in each model's fields."""

from typing import Annotated, Any

from pydantic import BaseModel, WithJsonSchema

Schema = dict[str, Any]

PLACEHOLDER = "x-placeholder"
RECORD: Schema = {PLACEHOLDER: "Record"}
# For body models. Each record is validated later, on its own, by the chosen model's reader.
AnyRecord = Annotated[Any, WithJsonSchema(RECORD)]
# In a batch a bad record is not a bad request: it gets an error in its place.
RecordOrBadRow = Annotated[Any, WithJsonSchema({"anyOf": [RECORD, {"title": "A bad row"}]})]
AnyChanges = Annotated[dict[str, Any], WithJsonSchema({PLACEHOLDER: "Changes"})]

COMPONENTS = "#/components/schemas/"
_FILE = {"type": "string", "format": "binary"}
_HISTORY = {"type": "array", "items": _FILE, "description": "Dated tables that the model needs."}
_FILE_CONTENT = {
    "multipart/form-data": {
        "schema": {
            "type": "object",
            "properties": {"file": _FILE, "history": _HISTORY},
            "required": ["file"],
        }
    },
    "application/octet-stream": {"schema": _FILE},
}


def takes(body: type[BaseModel] | Schema, *, or_file: bool = False) -> Schema:
    """`openapi_extra` for a route that reads its own body."""
    schema = body if isinstance(body, dict) else schema_of(body)
    content = {"application/json": {"schema": schema}, **(_FILE_CONTENT if or_file else {})}
    return {"requestBody": {"required": True, "content": content}}


def schema_of(model: type[BaseModel]) -> Schema:
    return model.model_json_schema(ref_template=COMPONENTS + "{model}")
