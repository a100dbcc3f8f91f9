from typing import Annotated

from fastapi import APIRouter, Query

from staffcast.analysis.drift.report import RECENT, Drift, traffic_drift
from staffcast.service import limits
from staffcast.service.http.dependencies import (
    Auditor,
    Model,
    Parts,
)

router = APIRouter(tags=["Models"])


@router.get("/models/{task}/drift")
async def recent_drift(
    caller: Auditor,
    service: Parts,
    predictor: Model,
    last: Annotated[int, Query(ge=1, le=limits.ROWS, description="Decisions to compare.")] = RECENT,
) -> Drift:
    """This version's recent inputs and scores, against its training data."""
    return await service.bulk.run(traffic_drift, predictor, service.log, last)
