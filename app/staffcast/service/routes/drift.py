from typing import Annotated

from fastapi import APIRouter, Query, Request

from staffcast.analysis.drift.report import RECENT, Drift, traffic_drift
from staffcast.service import limits
from staffcast.service.http.answers import while_caller_waits
from staffcast.service.http.dependencies import (
    Auditor,
    Model,
    ThisService,
)
from staffcast.service.running.loads import LARGE_LOAD

router = APIRouter(tags=["Models"])


@router.get("/models/{task}/drift")
async def recent_drift(
    caller: Auditor,
    service: ThisService,
    predictor: Model,
    request: Request,
    last: Annotated[int, Query(ge=1, le=limits.ROWS, description="Decisions to compare.")] = RECENT,
) -> Drift:
    """This version's recent inputs and scores, against its training data."""
    async with while_caller_waits(request.receive):
        return await service.jobs.run(
            LARGE_LOAD, lambda _: traffic_drift(predictor, service.log, last)
        )
