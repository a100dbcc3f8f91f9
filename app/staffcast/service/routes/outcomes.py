from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel, Field, StrictBool, StrictInt

from staffcast.analysis.track_record.figures import TrackRecord
from staffcast.analysis.track_record.record import track_record
from staffcast.decisions.outcome_rows import OutcomeRow
from staffcast.decisions.outcomes import OutcomeColumns, OutcomeLoader
from staffcast.errors import InputError
from staffcast.intake.definitions import EXIT_REASON, cell_text
from staffcast.intake.outcomes import one_outcome
from staffcast.ledger.outcomes import clear_outcomes
from staffcast.service.http.answers import while_caller_waits
from staffcast.service.http.bodies import read_records_or_file
from staffcast.service.http.dependencies import Admin, Auditor, ThisService
from staffcast.service.http.openapi import takes
from staffcast.service.http.queries import Options
from staffcast.service.parsing import check_rows, parse_body
from staffcast.tables.limits import Limits
from staffcast.tasks import Task, as_task

router = APIRouter(tags=["Decision log"])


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


async def _outcome_columns(
    target: Annotated[str | None, Query(description="A file's outcome column.")] = None,
    positive: Annotated[tuple[str, ...], Query(description="Its values that mean yes.")] = (),
    date: Annotated[str | None, Query(description="A file's date column.")] = None,
    exited: Annotated[str | None, Query(description="Exit dates, in place of outcomes.")] = None,
    exit_reason: Annotated[str | None, Query(description="A file's exit reasons.")] = None,
    resignation: Annotated[tuple[str, ...], Query(description="Those that count.")] = (),
) -> OutcomeColumns:
    return OutcomeColumns(target, positive, date, exited, exit_reason, resignation)


@router.post("/outcomes/{task}", openapi_extra=takes(Outcomes, or_file=True))
async def load_outcomes(
    caller: Admin,
    service: ThisService,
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
def compare_outcomes(caller: Auditor, service: ThisService, task: str) -> TrackRecord:
    """Predicted against actual, for each model version and each run."""
    return track_record(service.engine, service.models.store, as_task(task))


@router.delete("/outcomes/{task}")
def forget_outcomes(caller: Admin, service: ThisService, task: str) -> dict[str, int]:
    """Erase every outcome loaded for this task, as after loading the wrong file."""
    return {"erased": clear_outcomes(service.engine, as_task(task))}
