"""The OpenAPI document, which shows each live model's own fields and examples that run.

Routes are written once for `{task}`, with placeholders where a record goes. Here they become one
path per live model.
"""

from collections.abc import Mapping
from typing import Any

from staffcast.inference.predictor import Predictor
from staffcast.service.api_page.examples import Example, examples_by_route, invented_records
from staffcast.service.api_page.failures import describe_failures
from staffcast.service.api_page.fields import record_schema
from staffcast.service.http.openapi import COMPONENTS, PLACEHOLDER, Schema, schema_of
from staffcast.service.http.problems import MEDIA_TYPE, ProblemDocument
from staffcast.tasks import TASKS, Task

_PROBLEM = {MEDIA_TYPE: {"schema": {"$ref": f"{COMPONENTS}ProblemDocument"}}}
_JSON = "application/json"


def document_for(template: Schema, live: Mapping[Task, Predictor], *, with_learnt: bool) -> Schema:
    """`with_learnt` adds what the models learnt of the data: their categories and ranges."""
    schemas = {**template["components"]["schemas"], "ProblemDocument": schema_of(ProblemDocument)}
    examples: dict[str, dict[str, Example]] = {}
    for task, predictor in live.items():
        schemas |= _model_schemas(predictor, with_learnt)
        examples[""] = examples[task] = examples_by_route(predictor, with_learnt=with_learnt)

    paths: dict[str, Schema] = {}
    for path, operations in template["paths"].items():
        for name in _tasks_of(path, live):
            for method, written in operations.items():
                operation = _fill(written, name, schemas)
                _show(operation, examples[name].get(operation["operationId"], Example()))
                _for_task(operation, path, name)
                describe_failures(operation, path, _PROBLEM)
                paths.setdefault(path.replace("{task}", name), {})[method] = operation
    schemas |= _fill(dict(schemas), "", schemas)
    for unused in ("HTTPValidationError", "ValidationError"):
        schemas.pop(unused, None)
    return template | {"paths": paths, "components": template["components"] | {"schemas": schemas}}


def _tasks_of(path: str, live: Mapping[Task, Predictor]) -> list[str]:
    named = [task for task in TASKS if "{task}" in path or f"/{task}" in path]
    return [task for task in named if task in live] if named else [""]


def _for_task(operation: Schema, path: str, task: str) -> None:
    needless = {"task", "horizon"} if task == "performance" else {"task"}
    parameters = operation.get("parameters", [])
    operation["parameters"] = [each for each in parameters if each["name"] not in needless]
    if "{task}" in path:
        operation["operationId"] += f"_{task}"


def _show(operation: Schema, example: Example) -> None:
    if example.request:
        operation["requestBody"]["content"][_JSON]["example"] = example.request
    if example.answer:
        operation["responses"]["200"]["content"][_JSON]["example"] = example.answer


def _fill(node: Any, task: str, schemas: Schema) -> Any:
    """A copy with the placeholders filled in, and nested definitions moved into `schemas`."""
    if isinstance(node, list):
        return [_fill(item, task, schemas) for item in node]
    if not isinstance(node, dict):
        return node
    if PLACEHOLDER in node:
        return {"$ref": f"{COMPONENTS}{task.capitalize()}{node[PLACEHOLDER]}"}
    filled = {key: _fill(value, task, schemas) for key, value in node.items()}
    schemas |= filled.pop("$defs", {})
    return filled


def _model_schemas(predictor: Predictor, with_learnt: bool) -> Schema:
    name = predictor.manifest.task.capitalize()
    example = invented_records(predictor, with_learnt=with_learnt)[0]
    record = record_schema(predictor.manifest, with_learnt=with_learnt) | {"examples": [example]}
    changes = {"type": "object", "description": "New values for some of the record's inputs."}
    return {f"{name}Record": record, f"{name}Changes": changes}
