from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from staffcast.analysis.explain.what_if import what_if
from staffcast.ledger.decisions import WHAT_IF
from staffcast.service.http.bodies import (
    parse_body,
    parse_json,
    read_body,
)
from staffcast.service.http.dependencies import (
    JsonBytes,
    ModelAtHorizon,
    Parts,
    Scorer,
)
from staffcast.service.http.openapi import RECORD, AnyChanges, AnyRecord, takes
from staffcast.service.http.queries import Day
from staffcast.service.http.shapes import Prediction
from staffcast.values.words import Value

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


@router.post("/explain/{task}", response_model=Explanation, openapi_extra=takes(RECORD))
async def explain(
    caller: Scorer, service: Parts, predictor: ModelAtHorizon, day: Day, request: Request
) -> Response:
    """Score one employee, and say what each input contributes."""
    record = predictor.intake.record(parse_json(await read_body(request)), day)

    def work() -> bytes:
        answer = service.explainer(predictor).explain(record)
        return service.recorder.record(predictor, [record], [answer], caller.name, "explain", day)[
            0
        ]

    return JsonBytes(await service.light.run(work))


@router.post("/what-if/{task}", response_model=WhatIf, openapi_extra=takes(Scenarios))
async def try_changes(
    caller: Scorer, service: Parts, predictor: ModelAtHorizon, day: Day, request: Request
) -> Any:
    """Score one employee as they are, and under each set of changes."""
    body = await read_body(request)

    def work() -> bytes:
        asked = parse_body(body, Scenarios)
        record = predictor.intake.record(asked.record, day)
        answer = what_if(predictor, record, asked.scenarios, day)
        return service.recorder.record(predictor, [record], [answer], caller.name, WHAT_IF, day)[0]

    return JsonBytes(await service.lane_for(body).run(work))
