"""Every failure as an RFC 9457 problem document, which never repeats what was sent."""

from http import HTTPStatus
from typing import Any

import orjson
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import iter_route_contexts
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from staffcast.decisions.recorder import ErasedError
from staffcast.errors import (
    BundleError,
    InputError,
    NotFoundError,
    StaffcastError,
    TooLargeError,
    UnavailableError,
    without_frames,
)
from staffcast.service.parsing import record_error
from staffcast.service.telemetry.logs import log_crash

MEDIA_TYPE = "application/problem+json"
HANDLED = (StaffcastError, HTTPException, RequestValidationError, ClientDisconnect)

_STATUSES = {
    TooLargeError: 413,
    InputError: 422,
    ErasedError: 410,
    NotFoundError: 404,
    BundleError: 503,
    UnavailableError: 503,
}


class FieldProblem(BaseModel):
    field: str
    message: str


class ParameterChoice(BaseModel):
    parameter: str = Field(description="`sheet`, `encoding`, or the form's `history` parts.")
    options: list[str] = Field(description="Sheets, usual encodings, or the tables still needed.")


class ProblemDocument(BaseModel):
    type: str
    title: str
    status: int
    detail: str
    errors: list[FieldProblem] = []
    choice: ParameterChoice | None = Field(
        None, description="What to add, for the request to be read."
    )


async def answer_failure(request: Request, error: Exception) -> Response:
    document = problem_document(request, error)
    status = document["status"]
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    if status == 405 and "route" in request.scope:
        headers["Allow"] = _allowed_methods(request)
    if status == 503:
        headers["Retry-After"] = "1"
    if request.scope["path"].startswith("/v2"):  # the Open Inference Protocol has its own shape
        body = orjson.dumps({"error": document["detail"]})
        return Response(body, 400 if status == 422 else status, headers, "application/json")
    return Response(orjson.dumps(document), status, headers, MEDIA_TYPE)


def problem_document(request: Request, error: Exception) -> dict[str, Any]:
    if isinstance(error, RequestValidationError):
        error = record_error(error.errors())
    status, detail = _describe(error)
    if status == 500:
        log_crash(error, request.scope["request_id"])
    else:
        without_frames(error)  # a future that it passed through still keeps it
    document: dict[str, Any] = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "detail": detail,
        "errors": [each._asdict() for each in getattr(error, "problems", ())],
    }
    if isinstance(error, InputError) and error.choice:
        document["choice"] = error.choice._asdict()
    return document


def _allowed_methods(request: Request) -> str:
    """FastAPI names only those of the first route with this path."""
    routes = iter_route_contexts(request.app.routes)
    same = (route for route in routes if route.path == request.scope["route"].path)
    return ", ".join(sorted({method for route in same for method in route.methods or ()}))


def _describe(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, ClientDisconnect):
        return 400, "The connection closed before the answer was ready."
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            return status, str(error)
    return 500, "Staffcast failed. The process log has the cause, under this X-Request-ID."
