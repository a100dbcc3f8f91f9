from contextlib import suppress
from typing import Any

import orjson
from fastapi import APIRouter, Request, Response
from pydantic import Field
from starlette.convertors import PathConvertor, register_url_convertor

from staffcast.decisions import people
from staffcast.errors import UnavailableError
from staffcast.ledger.overrides import Override, add_override, with_overrides
from staffcast.service.http.bodies import read_body
from staffcast.service.http.dependencies import Admin, Auditor, JsonBytes, ThisService
from staffcast.service.http.idempotency import IDEMPOTENT, keyed
from staffcast.service.http.openapi import takes
from staffcast.service.http.shapes import Prediction
from staffcast.service.parsing import parse_body
from staffcast.service.state import Service
from staffcast.tasks import as_task

router = APIRouter(tags=["Decision log"])


class _AnyText(PathConvertor):
    regex = "(?s:.+)"  # an id may hold slashes, and even line breaks


register_url_convertor("text", _AnyText())


class LoggedOverride(Override):
    time: str
    key: str


class PastDecision(Prediction, extra="allow"):
    time: str
    as_of: str = Field(description="The day from which it predicts.")
    key: str = Field(description="The name of the key that asked.")
    route: str
    task: str
    model_digest: str = Field(description="The `digest` of the model that made it.")
    inputs: dict[str, Any]
    overrides: list[LoggedOverride] = Field(description="Oldest first. The last one stands.")


def _follow_overrides(service: Service) -> None:
    """At once in this worker. The others follow within a second, as this one does on a failure."""
    with suppress(UnavailableError):
        service.recorder.rulings.refresh()


@router.get("/decisions/{prediction_id}", response_model=PastDecision)
def show_decision(caller: Auditor, service: ThisService, prediction_id: str) -> Response:
    """A past prediction as it was answered, with its inputs and any overrides."""
    decision = service.log.get(prediction_id)
    return JsonBytes(orjson.dumps(with_overrides(service.engine, [decision])[0]))


@router.get("/decisions/{prediction_id}/explanation")
def explain_decision(caller: Auditor, service: ThisService, prediction_id: str) -> dict[str, Any]:
    """Explain a past prediction with the model version that made it."""
    decision = service.log.get(prediction_id)
    predictor = service.models.get(as_task(decision.task), decision.version)
    return people.explain_decision(decision, predictor, service.explainer)


@router.post(
    "/decisions/{prediction_id}/override",
    response_model=PastDecision,
    openapi_extra=takes(Override) | IDEMPOTENT,
)
async def override_decision(
    caller: Auditor, service: ThisService, prediction_id: str, request: Request
) -> Response:
    """Record a reviewer's ruling and their reason, beside the prediction."""
    body = await read_body(request)
    once = keyed(request, body)

    def record() -> bytes:
        answer = service.recorder.first_answer(once) if once else None
        if answer is None:
            override, decision = parse_body(body, Override), service.log.get(prediction_id)
            answer = add_override(service.engine, decision, override, caller.name, once)
            _follow_overrides(service)
        return answer or record()  # no answer: another try got there first

    return JsonBytes(await service.light.run(record))


@router.get("/employees/{employee_id:text}", response_model=dict[str, Any])
def export_employee(caller: Auditor, service: ThisService, employee_id: str) -> Response:
    """Everything held about one person: decisions, overrides and outcomes."""
    held = people.export_employee(service.engine, service.models.store, employee_id)
    return JsonBytes(orjson.dumps(held))


@router.delete("/employees/{employee_id:text}")
def erase_employee(caller: Admin, service: ThisService, employee_id: str) -> dict[str, Any]:
    """Erase one person for good. Answers with a receipt, and the bundles that could hold them."""
    receipt = people.erase_employee(service.engine, service.models.store, employee_id, caller.name)
    _follow_overrides(service)
    return receipt
