"""The OpenAPI document, which shows each live model's own fields and an example that runs.

Routes are written once for `{task}`, with placeholders where a record goes. Here they become one
path per live model.
"""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, WithJsonSchema

from staffcast.inference.predictor import Predictor
from staffcast.schema.records import record_schema
from staffcast.service.http.problems import MEDIA_TYPE, ProblemDocument
from staffcast.tasks import TASKS, Task

Schema = dict[str, Any]

RECORD: Schema = {"x-placeholder": "Record"}
# For body models. Each record is validated later, on its own, by the chosen model's reader.
AnyRecord = Annotated[Any, WithJsonSchema(RECORD)]
# In a batch a bad record is not a bad request: it gets an error in its place.
RecordOrBadRow = Annotated[Any, WithJsonSchema({"anyOf": [RECORD, {"title": "A bad row"}]})]
AnyChanges = Annotated[dict[str, Any], WithJsonSchema({"x-placeholder": "Changes"})]

_COMPONENTS = "#/components/schemas/"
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
_PROBLEM = {
    "description": "A problem document that names the cause.",
    "content": {MEDIA_TYPE: {"schema": {"$ref": f"{_COMPONENTS}ProblemDocument"}}},
}


def takes(body: type[BaseModel] | Schema, *, or_file: bool = False) -> Schema:
    """`openapi_extra` for a route that reads its own body."""
    schema = body if isinstance(body, dict) else _schema_of(body)
    content = {"application/json": {"schema": schema}, **(_FILE_CONTENT if or_file else {})}
    return {"requestBody": {"required": True, "content": content}}


def document_for(template: Schema, live: Mapping[Task, Predictor]) -> Schema:
    schemas = {**template["components"]["schemas"], "ProblemDocument": _schema_of(ProblemDocument)}
    for predictor in live.values():
        schemas |= _model_schemas(predictor)
    paths = {}
    for path, operations in template["paths"].items():
        for task in _tasks_of(path, live):
            paths[path.replace("{task}", task)] = {
                method: _operation(_fill(operation, task, schemas), path, task)
                for method, operation in operations.items()
            }
    schemas |= _fill(dict(schemas), "", schemas)
    for unused in ("HTTPValidationError", "ValidationError"):
        schemas.pop(unused, None)
    return template | {"paths": paths, "components": template["components"] | {"schemas": schemas}}


def _tasks_of(path: str, live: Mapping[Task, Predictor]) -> list[str]:
    named = [task for task in TASKS if "{task}" in path or f"/{task}" in path]
    return [task for task in named if task in live] if named else [""]


def _operation(operation: Schema, path: str, task: str) -> Schema:
    operation["parameters"] = [p for p in operation.get("parameters", []) if p["name"] != "task"]
    operation["operationId"] += f"_{task}" if "{task}" in path else ""
    operation["responses"].pop("422", None)
    operation["responses"].setdefault("default", _PROBLEM)
    return operation


def _fill(node: Any, task: str, schemas: Schema) -> Any:
    """A copy with the placeholders filled in, and nested definitions moved into `schemas`."""
    if isinstance(node, list):
        return [_fill(item, task, schemas) for item in node]
    if not isinstance(node, dict):
        return node
    if "x-placeholder" in node:
        return {"$ref": f"{_COMPONENTS}{task.capitalize()}{node['x-placeholder']}"}
    filled = {key: _fill(value, task, schemas) for key, value in node.items()}
    schemas |= filled.pop("$defs", {})
    return filled


def _model_schemas(predictor: Predictor) -> Schema:
    example, name = predictor.manifest.example, predictor.manifest.task.capitalize()
    record = record_schema(f"{name}Record", predictor.manifest.inputs)
    first = predictor.manifest.inputs[0].name
    changes = {
        "type": "object",
        "description": "New values for some of the record's inputs.",
        "examples": [{first: predictor.manifest.known_answers[-1].record[first]}],
    }
    return {f"{name}Record": record | {"examples": [example]}, f"{name}Changes": changes}


def _schema_of(model: type[BaseModel]) -> Schema:
    return model.model_json_schema(ref_template=_COMPONENTS + "{model}")
