"""What routes ask FastAPI for. List the caller first, so that the key is checked first."""

from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response, Security
from fastapi.security import HTTPBearer

from staffcast.inference.predictor import Predictor
from staffcast.ledger.keys import Caller, Scope
from staffcast.service.state import Service
from staffcast.tasks import Task, as_task

_BEARER = HTTPBearer(auto_error=False, scheme_name="key")


class JsonBytes(Response):
    """JSON that is already serialised."""

    media_type = "application/json"


def admit(request: Request, needed: Scope | None) -> Caller:
    scope = request.scope
    service: Service = scope["service"]
    caller = service.keyring.admit(scope["header_map"].get(b"authorization", b""), needed)
    scope["key"] = caller.name
    return caller


async def choose_model(service: Service, task: Task, version: int | None) -> Predictor:
    if version is None:
        return service.models.get(task)
    return await service.light.run(service.models.get, task, version)


def _needs(scope: Scope | None) -> Any:
    async def caller(request: Request, _: Annotated[object, Security(_BEARER)]) -> Caller:
        return admit(request, scope)

    return Security(caller, scopes=[scope] if scope else [])


async def _service(request: Request) -> Service:
    service: Service = request.scope["service"]
    return service


async def _model(service: "Parts", task: str, version: "Version" = None) -> Predictor:
    return await choose_model(service, as_task(task), version)


Parts = Annotated[Service, Depends(_service)]
Version = Annotated[int | None, Query(ge=1, description="Pin a version. Default: the live one.")]
Sheet = Annotated[str | None, Query(description="The sheet of an uploaded workbook.")]
Model = Annotated[Predictor, Depends(_model)]

AnyKey = Annotated[Caller, _needs(None)]
Scorer = Annotated[Caller, _needs("score")]
Forecaster = Annotated[Caller, _needs("forecast")]
Auditor = Annotated[Caller, _needs("audit")]
Admin = Annotated[Caller, _needs("admin")]
