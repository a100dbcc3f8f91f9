from contextlib import suppress
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Depends, Query, Request, Response
from pydantic import BaseModel, Field, StrictBool, StrictInt
from starlette.convertors import PathConvertor, register_url_convertor

from staffcast.analysis.track_record.figures import TrackRecord
from staffcast.analysis.track_record.record import track_record
from staffcast.decisions import people
from staffcast.decisions.outcome_rows import OutcomeRow
from staffcast.decisions.outcomes import OutcomeColumns, OutcomeLoader
from staffcast.errors import InputError, UnavailableError
from staffcast.intake.definitions import EXIT_REASON, cell_text
from staffcast.intake.outcomes import one_outcome
from staffcast.ledger.outcomes import clear_outcomes
from staffcast.ledger.overrides import Override, add_override, with_overrides
from staffcast.service.http.answers import while_caller_waits
from staffcast.service.http.bodies import read_body, read_records_or_file
from staffcast.service.http.dependencies import Admin, Auditor, JsonBytes, Parts
from staffcast.service.http.idempotency import IDEMPOTENT, keyed
from staffcast.service.http.openapi import takes
from staffcast.service.http.queries import Options
from staffcast.service.http.shapes import Prediction
from staffcast.service.parsing import check_rows, parse_body
from staffcast.service.state import Service
from staffcast.tables.limits import Limits
from staffcast.tasks import Task, as_task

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
    reason: str | None = Field(None, description="Why they left, in the training table's words.")

    def as_row(self, task: Task, place: str) -> OutcomeRow:
        cells = () if self.reason is None else ((EXIT_REASON, cell_text(self.reason)),)
        return OutcomeRow(
            place, self.employee_id, one_outcome(task, self.outcome), self.date, cells
        )


class Outcomes(BaseModel):
    outcomes: list[LoadedOutcome]


def _follow_overrides(service: Service) -> None:
    """At once in this worker. The others follow within a second, as this one does on a failure."""
    with suppress(UnavailableError):
        service.recorder.rulings.refresh()


async def _outcome_columns(
    target: Annotated[str | None, Query(description="A file's outcome column.")] = None,
    positive: Annotated[tuple[str, ...], Query(description="Its values that mean yes.")] = (),
    date: Annotated[str | None, Query(description="A file's date column.")] = None,
    exited: Annotated[str | None, Query(description="Exit dates, in place of outcomes.")] = None,
    exit_reason: Annotated[str | None, Query(description="A file's exit reasons.")] = None,
    resignation: Annotated[tuple[str, ...], Query(description="Those that count.")] = (),
) -> OutcomeColumns:
    return OutcomeColumns(target, positive, date, exited, exit_reason, resignation)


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
    openapi_extra=takes(Override) | IDEMPOTENT,
)
async def override_decision(
    caller: Auditor, service: Parts, prediction_id: str, request: Request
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
def export_employee(caller: Auditor, service: Parts, employee_id: str) -> Response:
    """Everything held about one person: decisions, overrides and outcomes."""
    held = people.export_employee(service.engine, service.models.store, employee_id)
    return JsonBytes(orjson.dumps(held))


@router.delete("/employees/{employee_id:text}")
def erase_employee(caller: Admin, service: Parts, employee_id: str) -> dict[str, Any]:
    """Erase one person for good. Answers with a receipt, and the bundles that could hold them."""
    receipt = people.erase_employee(service.engine, service.models.store, employee_id, caller.name)
    _follow_overrides(service)
    return receipt


@router.post("/outcomes/{task}", openapi_extra=takes(Outcomes, or_file=True))
async def load_outcomes(
    caller: Admin,
    service: Parts,
    task: str,
    request: Request,
    options: Options,
    columns: Annotated[OutcomeColumns, Depends(_outcome_columns)],
) -> dict[str, int]:
    """Load what really happened, as JSON or a table file. One bad row refuses them all."""
    model = as_task(task)
    upload = await read_records_or_file(request)

    def load(limits: Limits) -> dict[str, int]:
        loader = OutcomeLoader(service.engine, service.models.store, model, caller.name)
        if upload.is_file:
            return loader.file(upload.body, columns, options, limits)._asdict()
        if columns != OutcomeColumns():
            raise InputError("Columns can be named only for a file. Leave them out of the query.")
        sent = parse_body(upload.body, Outcomes).outcomes
        check_rows(len(sent), limits.rows)
        rows = (each.as_row(model, f"outcomes.{place}") for place, each in enumerate(sent))
        return loader.rows(rows, options.day)._asdict()

    async with while_caller_waits(request.receive):
        return await service.jobs.run(upload.load, load)


@router.get("/outcomes/{task}")
def compare_outcomes(caller: Auditor, service: Parts, task: str) -> TrackRecord:
    """Predicted against actual, for each model version and each run."""
    return track_record(service.engine, service.models.store, as_task(task))


@router.delete("/outcomes/{task}")
def forget_outcomes(caller: Admin, service: Parts, task: str) -> dict[str, int]:
    """Erase every outcome loaded for this task, as after loading the wrong file."""
    return {"erased": clear_outcomes(service.engine, as_task(task))}
