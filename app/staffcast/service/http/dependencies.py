"""What routes ask FastAPI for. List the caller first, so that the key is checked first."""

from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any

from fastapi import Depends, Request, Response, Security
from fastapi.security import HTTPBearer

from staffcast.inference.predictor import Predictor
from staffcast.ledger.keys import Caller, Scope
from staffcast.service.http.queries import Day, Horizon, Version, check_query
from staffcast.service.keyring import OPEN_TO_ANY_KEY
from staffcast.service.state import Service
from staffcast.tasks import Task, as_task
from staffcast.values.horizons import read_horizon

_BEARER = HTTPBearer(auto_error=False, scheme_name="key")


class JsonBytes(Response):
    """JSON that is already serialised."""

    media_type = "application/json"

    def init_headers(self, headers: Mapping[str, str] | None = None) -> None:
        if headers:
            super().init_headers(headers)
        else:  # the same, in a third of the time
            length = b"%d" % len(self.body)
            self.raw_headers = [(b"content-length", length), (b"content-type", b"application/json")]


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


def at_horizon(model: Predictor, horizon: str | None, day: date) -> Predictor:
    return model if horizon is None else model.at_horizon(read_horizon(horizon), day)


def _needs(scope: Scope | None) -> Any:
    async def caller(request: Request, _: Annotated[object, Security(_BEARER)]) -> Caller:
        admitted = admit(request, scope)
        if request.scope["query_string"]:
            check_query(request)
        return admitted

    return Security(caller, scopes=[] if scope in OPEN_TO_ANY_KEY else [str(scope)])


async def _service(request: Request) -> Service:
    service: Service = request.scope["service"]
    return service


async def _model(service: "ThisService", task: str, version: Version = None) -> Predictor:
    return await choose_model(service, as_task(task), version)


async def _model_asked(model: "Model", day: Day, horizon: Horizon = None) -> Predictor:
    return at_horizon(model, horizon, day)


ThisService = Annotated[Service, Depends(_service)]
Model = Annotated[Predictor, Depends(_model)]
ModelAtHorizon = Annotated[Predictor, Depends(_model_asked)]

AnyKey = Annotated[Caller, _needs(None)]
Scorer = Annotated[Caller, _needs("score")]
Forecaster = Annotated[Caller, _needs("forecast")]
Auditor = Annotated[Caller, _needs("audit")]
Admin = Annotated[Caller, _needs("admin")]
Scraper = Annotated[Caller, _needs("metrics")]
