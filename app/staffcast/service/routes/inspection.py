"""What a request holds, without scoring it."""

from dataclasses import replace
from typing import Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from staffcast.inference.model import LoadedModel
from staffcast.intake.names import names_ids, names_people
from staffcast.intake.roster import Roster, Skipped
from staffcast.intake.vocabulary import speaks_of
from staffcast.service.http.answers import while_caller_waits
from staffcast.service.http.bodies import read_people
from staffcast.service.http.dependencies import JsonBytes, ModelAtHorizon, Scorer, ThisService
from staffcast.service.http.openapi import takes
from staffcast.service.http.queries import Options
from staffcast.service.routes.predict import Batch, IncludeLeavers, Keep, batch_roster
from staffcast.service.running.kept import Kept
from staffcast.tables.limits import Limits
from staffcast.values.words import Value

Holds = Literal["id", "name", "team", "manager"]

router = APIRouter(tags=["Predict"])


class Column(BaseModel):
    name: str
    holds: Holds | None = Field(description="What its header suggests. An id may be anyone's.")


class Inspection(BaseModel):
    rows: int = Field(description="How many results the batch route would give.")
    people: int = Field(description="How many of those it would score.")
    skipped: Skipped
    sheets: list[str] = Field(description="Those of a workbook that hold a table.")
    columns: list[Column] = Field(description="What `keep` and `group_by` may name.")
    kept: dict[str, list[Value]] = Field(description="Each `keep` column, with a cell a row.")
    warnings: list[str] = Field(description="Those that hold for everyone.")


@router.post("/inspect/{task}", response_model=Inspection, openapi_extra=takes(Batch, or_file=True))
async def inspect_batch(
    caller: Scorer,
    service: ThisService,
    predictor: ModelAtHorizon,
    options: Options,
    request: Request,
    keep: Keep = (),
    include_leavers: IncludeLeavers = False,
) -> Response:
    """Read a batch as the batch route would, or refuse it alike. Nothing is scored or logged."""
    people = await read_people(request)
    options = replace(options, include_leavers=include_leavers, columns=keep)

    def work(limits: Limits) -> str:
        roster = batch_roster(people, predictor, options, limits)
        sheets, notes = [], ()
        if people.is_file:
            from staffcast.tables.reader import sheet_names  # Polars loads with the first upload

            sheets, notes = sheet_names(people.body), roster.source.original.notes
        return Inspection(
            rows=len(roster),
            people=len(roster.people),
            skipped=roster.skipped(),
            sheets=sheets,
            columns=_columns(predictor, roster, with_history=bool(people.history)),
            kept=Kept(roster, keep).columns(),
            warnings=[*predictor.warnings, *roster.warnings, *notes],
        ).model_dump_json()

    async with while_caller_waits(request.receive):
        return JsonBytes(await service.jobs.run(people.load, work))


def _columns(model: LoadedModel, roster: Roster, *, with_history: bool) -> list[Column]:
    """The source's own, and the labels of the history tables that must have come with it."""
    manifest, source = model.manifest, roster.source
    headers = list(source.headers)
    needed = manifest.history.columns_needed() if with_history else {}
    for table in manifest.history.tables:
        if table.name in needed:
            labels = (h for h in table.headers if h not in (*table.dating, *table.numbers))
            headers += [header for header in labels if not source.header(header)]
    quantities = {
        header
        for field in manifest.inputs
        if field.kind != "category"
        for header in source.layout.inputs[field.name]
    }
    return [
        Column(name=header, holds=None if header in quantities else _suggested_by(header))
        for header in dict.fromkeys(headers)
    ]


def _suggested_by(header: str) -> Holds | None:
    if speaks_of("manager", header):
        return "manager"
    if speaks_of("team", header):
        return "team"
    if names_ids(header):
        return "id"
    return "name" if names_people(header) and not speaks_of("someone", header) else None
