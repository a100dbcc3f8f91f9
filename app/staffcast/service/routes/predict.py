from collections.abc import Awaitable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel

from staffcast.decisions.rosters import RosterDecisions
from staffcast.inference.model import LoadedModel
from staffcast.intake.options import IntakeOptions
from staffcast.intake.roster import Roster
from staffcast.service.http.answers import JSON_LINES, ROWS_HEADER, batch_answer
from staffcast.service.http.bodies import read_body, read_people
from staffcast.service.http.dependencies import (
    JsonBytes,
    ModelAtHorizon,
    Scorer,
    ThisService,
    admit,
)
from staffcast.service.http.idempotency import IDEMPOTENT, keyed
from staffcast.service.http.openapi import RECORD, RecordOrBadRow, takes
from staffcast.service.http.queries import Day, Options
from staffcast.service.http.shapes import BatchResults, Prediction
from staffcast.service.http.workbooks import (
    XLSX_CONTENT,
    results_workbook,
    wants_workbook,
    workbook_answer,
)
from staffcast.service.parsing import parse_body
from staffcast.service.running.kept import Kept
from staffcast.service.running.people import People, records_roster
from staffcast.service.running.scoring import Opened, Scoring, results_of
from staffcast.tables.limits import Limits
from staffcast.tasks import TASKS, Task

router = APIRouter(tags=["Predict"])

IncludeLeavers = Annotated[bool, Query(description="Score those who have left too.")]
Keep = Annotated[
    tuple[str, ...], Query(description="A column to give back, never logged or stored. Repeatable.")
]

_OTHER_FORMS = {
    "content": {
        JSON_LINES: {"schema": {"type": "string", "description": "A result a line."}},
        **XLSX_CONTENT,
    },
    "headers": {
        ROWS_HEADER: {
            "description": "With JSON Lines: how many results will come.",
            "schema": {"type": "integer"},
        }
    },
}


class Batch(BaseModel):
    records: list[RecordOrBadRow]


@router.post("/predict/{task}", response_model=Prediction, openapi_extra=takes(RECORD) | IDEMPOTENT)
async def predict(
    caller: Scorer, service: ThisService, predictor: ModelAtHorizon, day: Day, request: Request
) -> Response:
    """Score one employee."""
    body = await read_body(request)
    answer = service.batcher.predict(predictor, body, caller.name, day, keyed(request, body))
    return JsonBytes(await answer)


@router.post(
    "/predict/{task}/batch",
    response_model=BatchResults,
    responses={200: _OTHER_FORMS},
    openapi_extra=takes(Batch, or_file=True) | IDEMPOTENT,
)
async def predict_batch(
    caller: Scorer,
    service: ThisService,
    predictor: ModelAtHorizon,
    options: Options,
    request: Request,
    reasons: Annotated[int, Query(ge=0, le=100, description="Top reasons per record.")] = 0,
    keep: Keep = (),
    include_leavers: IncludeLeavers = False,
) -> Response:
    """Score JSON records or a table file. A row that is not scored has `skipped` or `error`.

    With `Accept: application/x-ndjson` the results come as they are made, one a line. Closing the
    connection stops the work. With xlsx's media type they come as a workbook.
    """
    people = await read_people(request)
    options = replace(options, include_leavers=include_leavers, columns=keep)

    def read(limits: Limits) -> Opened:
        roster = batch_roster(people, predictor, options, limits)
        find = None
        if reasons:
            find = partial(service.explainer(predictor).reasons, top=reasons, day=roster.day)
        rulings = service.recorder.rulings
        decisions = RosterDecisions(predictor, roster, caller.name, "batch", rulings, find)
        return Opened(decisions, {}, Kept(roster, keep))

    scoring = Scoring(
        people.load, len(people.body), read, keyed(request, *people.content), bool(keep)
    )
    if not wants_workbook(request):
        return batch_answer(request, results_of(scoring, service.jobs, service.recorder))
    ranks = min(reasons, len(predictor.manifest.inputs))
    content = await results_workbook(request, scoring, service, ranks)
    return workbook_answer(content, f"{predictor.manifest.task}-scores")


def batch_roster(
    people: People, model: LoadedModel, options: IntakeOptions, limits: Limits
) -> Roster:
    if people.is_file:
        return people.file_roster(model, options, limits)
    records = parse_body(people.body, Batch).records
    return records_roster(model, records, replace(options, answer_repeats=True), limits)


def _predict_live(task: Task, request: Request) -> Awaitable[Response]:
    """The same route with its dependencies passed by hand, which takes half the time."""
    service = request.scope["service"]
    caller = admit(request, "score")
    return predict(caller, service, service.models.get(task), date.today(), request)


SHORTCUTS = {f"/predict/{task}": partial(_predict_live, task) for task in TASKS}
