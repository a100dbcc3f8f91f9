from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from staffcast.analysis.forecast.leavers import Forecast, forecast
from staffcast.errors import InputError
from staffcast.service.http.bodies import (
    check_rows,
    parse_body,
    read_people,
)
from staffcast.service.http.dependencies import (
    JsonBytes,
    Parts,
    Scorer,
    at_horizon,
    choose_model,
)
from staffcast.service.http.openapi import RecordOrBadRow, takes
from staffcast.service.http.queries import Horizon, Options, Version

router = APIRouter(tags=["Understand"])


class Staff(BaseModel, extra="forbid"):
    records: list[RecordOrBadRow]
    group_by: str | None = Field(None, description="Any key of the records.")


@router.post(
    "/forecast/attrition", response_model=Forecast, openapi_extra=takes(Staff, or_file=True)
)
async def forecast_leavers(
    caller: Scorer,
    service: Parts,
    options: Options,
    request: Request,
    group_by: Annotated[str | None, Query(description="Any column of an uploaded file.")] = None,
    horizon: Horizon = None,
    version: Version = None,
) -> Response:
    """Expected leavers among JSON records or a table file. Nobody's own score is given or kept."""
    attrition = at_horizon(await choose_model(service, "attrition", version), horizon, options.day)
    performance = service.models.live.get("performance")
    body, is_file, history = await read_people(request)
    options = replace(options, history=history, columns=[group_by] if group_by else [])

    def work() -> str:
        if is_file:
            roster, column = attrition.intake.file(body, options), group_by
        else:
            staff = parse_body(body, Staff)
            check_rows(len(staff.records))
            if group_by and staff.group_by:
                raise InputError("Give group_by in the body or in the address, not in both.")
            roster = attrition.intake.records(staff.records, options)
            column = staff.group_by or group_by
        return forecast(attrition, roster, column, performance).model_dump_json()

    return JsonBytes(await (service.bulk if is_file else service.lane_for(body)).run(work))
