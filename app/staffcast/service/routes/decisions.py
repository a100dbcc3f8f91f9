from contextlib import suppress
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field, StrictBool, StrictInt
from starlette.convertors import PathConvertor, register_url_convertor

from staffcast.analysis.track_record import TrackRecord, track_record
from staffcast.decisions import people
from staffcast.decisions.outcomes import Columns, read_file, read_rows
from staffcast.errors import UnavailableError
from staffcast.ledger.outcomes import clear_outcomes, store_outcomes
from staffcast.ledger.overrides import Override, add_override, with_overrides
from staffcast.service.http.answers import while_caller_waits
from staffcast.service.http.bodies import read_body, read_records_or_file
from staffcast.service.http.dependencies import Admin, Auditor, JsonBytes, Parts
from staffcast.service.http.openapi import takes
from staffcast.service.http.queries import IsoDate, Sheet
from staffcast.service.http.shapes import Prediction
from staffcast.service.parsing import check_rows, parse_body
from staffcast.tables.limits import Limits
from staffcast.tasks import as_task

router = APIRouter(tags=["Decision log"])


class _AnyText(PathConvertor):
    regex = "(?s:.+)"  # an id may hold slashes, and even line breaks


register_url_convertor("text", _AnyText())


class Ruling(Override):
    time: str
    key: str


class PastDecision(Prediction, extra="allow"):
    time: str
    as_of: str = Field(description="The day from which it predicts.")
    key: str = Field(description="The name of the key that asked.")
    route: str
    task: str
    model_digest: str = Field(description="The start of the SHA-256 of model.onnx.")
    inputs: dict[str, Any]
    overrides: list[Ruling] = Field(description="Oldest first. The last one stands.")


class LoadedOutcome(BaseModel):
    employee_id: str | StrictInt
    outcome: StrictBool | StrictInt | str = Field(description="They met their goals, or left.")
    date: str | None = Field(None, description="A leaver's exit date, or the day it was known.")


class Outcomes(BaseModel):
    outcomes: list[LoadedOutcome]


@router.get("/decisions/{prediction_id}", response_model=PastDecision)
def show_decision(caller: Auditor, service: Parts, prediction_id: str) -> Response:
    """A past prediction as it was answered, with its inputs and any overrides."""
    decision = service.log.get(prediction_id)
    return JsonBytes(orjson.dumps(with_overrides(service.engine, [decision])[0]))


@router.get("/decisions/{prediction_id}/explanation")
def explain_decision(caller: Auditor, service: Parts, prediction_id: str) -> dict[str, Any]:
    """Explain a past prediction with the model version that made it."""
    decision = service.log.get(prediction_id)
    predictor = service.models.get(as_task(decision.task), decision.version)
    return people.explain_decision(decision, predictor, service.explainer)


@router.post(
    "/decisions/{prediction_id}/override",
    response_model=PastDecision,
    openapi_extra=takes(Override),
)
async def override_decision(
    caller: Auditor, service: Parts, prediction_id: str, request: Request
) -> Response:
    """Record a reviewer's ruling and their reason, beside the prediction."""
    override = parse_body(await read_body(request), Override)

    def record() -> Response:
        add_override(service.engine, service.log.get(prediction_id), override, caller.name)
        service.recorder.rulings.refresh()
        return show_decision(caller, service, prediction_id)

    return await service.light.run(record)


@router.get("/employees/{employee_id:text}", response_model=dict[str, Any])
def export_employee(caller: Auditor, service: Parts, employee_id: str) -> Response:
    """Everything held about one person: decisions, overrides and outcomes."""
    held = people.export_employee(service.engine, service.models.store, employee_id)
    return JsonBytes(orjson.dumps(held))


@router.delete("/employees/{employee_id:text}")
def erase_employee(caller: Admin, service: Parts, employee_id: str) -> dict[str, Any]:
    """Erase one person for good. Answers with a receipt, and the bundles that could hold them."""
    receipt = people.erase_employee(service.engine, service.models.store, employee_id, caller.name)
    with suppress(UnavailableError):  # the erasure is done, and the next refresh will see it
        service.recorder.rulings.refresh()
    return receipt


@router.post("/outcomes/{task}", openapi_extra=takes(Outcomes, or_file=True))
async def load_outcomes(
    caller: Admin,
    service: Parts,
    task: str,
    request: Request,
    as_of: Annotated[IsoDate | None, Query(description="For rows with no date.")] = None,
    id: Annotated[str, Query(description="A file's id column.")] = Columns.id,
    target: Annotated[str, Query(description="A file's outcome column.")] = Columns.target,
    positive: Annotated[tuple[str, ...], Query(description="Its values that mean yes.")] = (),
    dated: Annotated[str | None, Query(alias="date", description="A file's date column.")] = None,
    exited: Annotated[str | None, Query(description="Exit dates, in place of outcomes.")] = None,
    sheet: Sheet = None,
) -> dict[str, int]:
    """Load what really happened, as JSON or a table file. One bad row refuses them all."""
    model = as_task(task)
    upload = await read_records_or_file(request)

    def load(limits: Limits) -> dict[str, int]:
        if upload.is_file:
            from staffcast.tables.reader import read_table  # Polars loads with the first upload

            columns = Columns(id, target, positive, dated, exited)
            found = read_file(
                model, read_table(upload.body, sheet=sheet, limits=limits), columns, as_of
            )
        else:
            sent = parse_body(upload.body, Outcomes).outcomes
            check_rows(len(sent), limits.rows)
            rows = ((f"outcomes.{n}", e.employee_id, e.outcome, e.date) for n, e in enumerate(sent))
            found = read_rows(model, rows, as_of)
        return {
            "read": len(found),
            "new": store_outcomes(service.engine, model, found, caller.name),
        }

    async with while_caller_waits(request.receive):
        return await service.jobs.run(upload.load, load)


@router.get("/outcomes/{task}")
def compare_outcomes(caller: Auditor, service: Parts, task: str) -> TrackRecord:
    """Predicted against actual, for each model version."""
    return track_record(service.engine, as_task(task))


@router.delete("/outcomes/{task}")
def forget_outcomes(caller: Admin, service: Parts, task: str) -> dict[str, int]:
    """Erase every outcome loaded for this task, as after loading the wrong file."""
    return {"erased": clear_outcomes(service.engine, as_task(task))}
