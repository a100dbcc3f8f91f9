from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from staffcast.service import limits
from staffcast.service.http.bodies import read_body, read_records_or_file
from staffcast.service.http.dependencies import JsonBytes, Model, Parts, Scorer, Sheet, admit
from staffcast.service.http.openapi import RECORD, takes
from staffcast.service.http.shapes import BatchResults, Prediction
from staffcast.service.running import bulk
from staffcast.tasks import TASKS, Task

router = APIRouter(tags=["Predict"])


@router.post("/predict/{task}", response_model=Prediction, openapi_extra=takes(RECORD))
async def predict(caller: Scorer, service: Parts, predictor: Model, request: Request) -> Response:
    """Score one employee."""
    body = await read_body(request)
    return JsonBytes(await service.batcher.predict(predictor, body, caller.name))


@router.post(
    "/predict/{task}/batch",
    response_model=BatchResults,
    openapi_extra=takes(bulk.Batch, or_file=True),
)
async def predict_batch(
    caller: Scorer,
    service: Parts,
    predictor: Model,
    request: Request,
    reasons: Annotated[int, Query(ge=0, le=100, description="Top reasons per record.")] = 0,
    sheet: Sheet = None,
) -> Response:
    """Score JSON records or a table file. A bad row gets an `error`, and the rest are scored."""
    body, is_file = await read_records_or_file(request)
    most = limits.ROWS_WITH_REASONS if reasons else limits.ROWS
    if is_file:
        pieces = bulk.file_pieces(predictor, body, sheet, most)
    else:
        pieces = bulk.json_pieces(predictor, body, most)
    lane = service.bulk if is_file or reasons else service.lane_for(body)
    scored = await lane.run(bulk.score_pieces, service, predictor, pieces, caller.name, reasons)
    return JsonBytes(scored)


async def _predict_live(task: Task, request: Request) -> Response:
    """The same route with its dependencies passed by hand, which takes half the time."""
    service = request.scope["service"]
    return await predict(admit(request, "score"), service, service.models.get(task), request)


SHORTCUTS = {f"/predict/{task}": partial(_predict_live, task) for task in TASKS}
