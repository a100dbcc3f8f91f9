from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from staffcast.errors import InputError
from staffcast.insight.drift import RECENT, Drift, traffic_drift
from staffcast.insight.forecast import Forecast, forecast
from staffcast.insight.what_if import what_if
from staffcast.insight.workforce import Records, Rows, Workforce
from staffcast.ledger.decisions import WHAT_IF
from staffcast.schema.words import Value
from staffcast.service import limits
from staffcast.service.bodies import (
    check_rows,
    parse_body,
    parse_json,
    parse_table,
    read_body,
    read_records_or_file,
)
from staffcast.service.dependencies import (
    Auditor,
    Forecaster,
    JsonBytes,
    Model,
    Parts,
    Scorer,
    Sheet,
    Version,
    choose_model,
)
from staffcast.service.openapi import RECORD, AnyChanges, AnyRecord, RecordOrBadRow, takes
from staffcast.service.shapes import Prediction

MOST_SCENARIOS = 1000

router = APIRouter(tags=["Understand"])


class Factor(BaseModel):
    field: str
    value: Value
    effect: float = Field(description="Its share of the probability minus the baseline.")
    text: str


class GroupEffect(BaseModel):
    group: str
    effect: float


class Explanation(Prediction):
    baseline: float = Field(description="About the mean probability in the training data.")
    factors: list[Factor] = Field(description="Every input, the largest effect first.")
    groups: list[GroupEffect] | None = Field(None, description="Performance only.")


class Scenarios(BaseModel):
    record: AnyRecord
    scenarios: list[AnyChanges] = Field(min_length=1, max_length=MOST_SCENARIOS)


class Scenario(BaseModel):
    changes: dict[str, Value]
    probability: float
    change: float = Field(description="This probability minus the unchanged record's.")
    prediction: bool
    band: str
    warnings: list[str]


class WhatIf(Prediction):
    scenarios: list[Scenario]


class Staff(BaseModel, extra="forbid"):
    records: list[RecordOrBadRow]
    group_by: str | None = Field(None, description="Any key of the records.")


@router.post("/explain/{task}", response_model=Explanation, openapi_extra=takes(RECORD))
async def explain(caller: Scorer, service: Parts, predictor: Model, request: Request) -> Response:
    """Score one employee, and say what each input contributes."""
    record = predictor.reader.read(parse_json(await read_body(request)), date.today())

    def work() -> bytes:
        answer = service.explainer(predictor).explain(record)
        return service.recorder.record(predictor, [record], [answer], caller.name, "explain")[0]

    return JsonBytes(await service.light.run(work))


@router.post("/what-if/{task}", response_model=WhatIf, openapi_extra=takes(Scenarios))
async def try_changes(caller: Scorer, service: Parts, predictor: Model, request: Request) -> Any:
    """Score one employee as they are, and under each set of changes."""
    body = await read_body(request)

    def work() -> bytes:
        asked, today = parse_body(body, Scenarios), date.today()
        record = predictor.reader.read(asked.record, today)
        answer = what_if(predictor, record, asked.scenarios, today)
        return service.recorder.record(predictor, [record], [answer], caller.name, WHAT_IF)[0]

    return JsonBytes(await service.lane_for(body).run(work))


@router.post(
    "/forecast/attrition", response_model=Forecast, openapi_extra=takes(Staff, or_file=True)
)
async def forecast_leavers(
    caller: Forecaster,
    service: Parts,
    request: Request,
    group_by: Annotated[str | None, Query(description="Any column of an uploaded file.")] = None,
    sheet: Sheet = None,
    version: Version = None,
) -> Response:
    """Expected leavers among JSON records or a table file. Nobody's own score is given or kept."""
    attrition = await choose_model(service, "attrition", version)
    performance = service.models.live.get("performance")
    body, is_file = await read_records_or_file(request)

    def work() -> str:
        staff, column = _workforce(body, sheet, group_by, is_file=is_file)
        may_score = "score" in caller.scopes
        return forecast(
            attrition, staff, column, performance, may_score=may_score
        ).model_dump_json()

    return JsonBytes(await (service.bulk if is_file else service.lane_for(body)).run(work))


@router.get("/models/{task}/drift", tags=["Models"])
async def recent_drift(
    caller: Auditor,
    service: Parts,
    predictor: Model,
    last: Annotated[int, Query(ge=1, le=limits.ROWS, description="Decisions to compare.")] = RECENT,
) -> Drift:
    """This version's recent inputs and scores, against its training data."""
    return await service.bulk.run(traffic_drift, predictor, service.log, last)


def _workforce(
    body: bytes, sheet: str | None, group_by: str | None, *, is_file: bool
) -> tuple[Workforce, str | None]:
    if is_file:
        return Rows(parse_table(body, sheet, keep_faults=True), date.today()), group_by
    staff = parse_body(body, Staff)
    check_rows(len(staff.records))
    if group_by and staff.group_by:
        raise InputError("Give group_by in the body or in the address, not in both.")
    return Records(staff.records, date.today()), staff.group_by or group_by
