from collections.abc import Callable
from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from staffcast.analysis.explain.what_if import what_if
from staffcast.decisions.recorder import as_decisions
from staffcast.errors import InputError
from staffcast.inference.model import LoadedModel
from staffcast.ledger.decisions import WHAT_IF, Decision
from staffcast.schema.records import Record
from staffcast.service.http.answers import while_caller_waits
from staffcast.service.http.bodies import read_body
from staffcast.service.http.dependencies import (
    JsonBytes,
    ModelAtHorizon,
    Scorer,
    ThisService,
)
from staffcast.service.http.idempotency import IDEMPOTENT, keyed
from staffcast.service.http.openapi import RECORD, AnyChanges, AnyRecord, takes
from staffcast.service.http.queries import Day
from staffcast.service.http.shapes import Prediction
from staffcast.service.parsing import parse_body, parse_json
from staffcast.service.state import Service
from staffcast.values.words import Value

MOST_SCENARIOS = 1000
MOST_EXPLAINED_SCENARIOS = 10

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
    baseline: float | None = Field(None, description="Only with `?explain=true`.")
    factors: list[Factor] | None = Field(None, description="The same.")
    groups: list[GroupEffect] | None = Field(None, description="The same, for performance.")


class WhatIf(Prediction):
    scenarios: list[Scenario]


@router.post(
    "/explain/{task}", response_model=Explanation, openapi_extra=takes(RECORD) | IDEMPOTENT
)
async def explain(
    caller: Scorer, service: ThisService, predictor: ModelAtHorizon, day: Day, request: Request
) -> Response:
    """Score one employee, and say what each input contributes."""

    def answer(body: bytes) -> tuple[Record, dict[str, Any]]:
        record = predictor.intake.record(parse_json(body), day)
        return record, service.explainer(predictor).explain(record, day)

    return await _logged(request, answer, predictor, caller.name, "explain", day)


@router.post("/what-if/{task}", response_model=WhatIf, openapi_extra=takes(Scenarios) | IDEMPOTENT)
async def try_changes(
    caller: Scorer,
    service: ThisService,
    predictor: ModelAtHorizon,
    day: Day,
    request: Request,
    explain: Annotated[bool, Query(description="Give each scenario's factors.")] = False,
) -> Response:
    """Score one employee as they are, and under each set of changes."""

    def answer(body: bytes) -> tuple[Record, dict[str, Any]]:
        asked = parse_body(body, Scenarios)
        record = predictor.intake.record(asked.record, day)
        if explain and len(asked.scenarios) > MOST_EXPLAINED_SCENARIOS:
            raise InputError(f"Ask to explain at most {MOST_EXPLAINED_SCENARIOS} scenarios.")
        explainer = service.explainer(predictor) if explain else None
        return record, what_if(predictor, record, asked.scenarios, day, explainer)

    return await _logged(request, answer, predictor, caller.name, WHAT_IF, day)


async def _logged(
    request: Request,
    answer: Callable[[bytes], tuple[Record, dict[str, Any]]],
    model: LoadedModel,
    key: str,
    route: str,
    day: date,
) -> Response:
    service: Service = request.scope["service"]
    body, recorder = await read_body(request), service.recorder

    def decide() -> Decision:
        record, found = answer(body)
        return as_decisions(model, [record], [found], [key], route, day, recorder.rulings)[0]

    async with while_caller_waits(request.receive):
        return JsonBytes(
            await service.light.run(recorder.answer_once, decide, keyed(request, body))
        )
