from dataclasses import replace
from datetime import date
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from staffcast.service.http.bodies import read_body, read_people
from staffcast.service.http.dependencies import JsonBytes, ModelAtHorizon, Parts, Scorer, admit
from staffcast.service.http.openapi import RECORD, takes
from staffcast.service.http.queries import Day, Options
from staffcast.service.http.shapes import BatchResults, Prediction
from staffcast.service.running import bulk
from staffcast.tasks import TASKS, Task

router = APIRouter(tags=["Predict"])


@router.post("/predict/{task}", response_model=Prediction, openapi_extra=takes(RECORD))
async def predict(
    caller: Scorer, service: Parts, predictor: ModelAtHorizon, day: Day, request: Request
) -> Response:
    """Score one employee."""
    body = await read_body(request)
    return JsonBytes(await service.batcher.predict(predictor, body, caller.name, day))


@router.post(
    "/predict/{task}/batch",
    response_model=BatchResults,
    openapi_extra=takes(bulk.Batch, or_file=True),
)
async def predict_batch(
    caller: Scorer,
    service: Parts,
    predictor: ModelAtHorizon,
    options: Options,
    request: Request,
    reasons: Annotated[int, Query(ge=0, le=100, description="Top reasons per record.")] = 0,
    include_leavers: Annotated[bool, Query(description="Score those who have left too.")] = False,
) -> Response:
    """Score JSON records or a table file. A row that is not scored has `skipped` or `error`."""
    body, is_file, history = await read_people(request)
    options = replace(options, include_leavers=include_leavers, history=history)
    lane = service.bulk if is_file or reasons else service.lane_for(body)
    job = service, predictor, body, is_file, options, caller.name, reasons
    return JsonBytes(await lane.run(bulk.score_batch, *job))


async def _predict_live(task: Task, request: Request) -> Response:
    """The same route with its dependencies passed by hand, which takes half the time."""
    service = request.scope["service"]
    caller = admit(request, "score")
    return await predict(caller, service, service.models.get(task), date.today(), request)


SHORTCUTS = {f"/predict/{task}": partial(_predict_live, task) for task in TASKS}
