from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from staffcast.analysis.forecast.leavers import columns_named, forecast
from staffcast.analysis.forecast.results import Forecast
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
    group_by: str | list[str] | None = Field(None, description="Any key, or a list of keys.")
    sum: str | None = Field(None, description="A key to total over leavers, such as salary.")


@router.post(
    "/forecast/attrition", response_model=Forecast, openapi_extra=takes(Staff, or_file=True)
)
async def forecast_leavers(
    caller: Scorer,
    service: Parts,
    options: Options,
    request: Request,
    group_by: Annotated[tuple[str, ...], Query(description="Any column. Repeatable.")] = (),
    summed: Annotated[str | None, Query(alias="sum", description="A column to total.")] = None,
    horizon: Horizon = None,
    version: Version = None,
) -> Response:
    """Expected leavers among JSON records or a table file. Nobody's own score is given or kept."""
    attrition = at_horizon(await choose_model(service, "attrition", version), horizon, options.day)
    performance = service.models.live.get("performance")
    body, is_file, history = await read_people(request)

    def work() -> str:
        sent = Staff(records=[]) if is_file else parse_body(body, Staff)
        check_rows(len(sent.records))
        if (group_by and sent.group_by) or (summed and sent.sum):
            raise InputError("Give group_by and sum in the body or in the address, not in both.")
        groups, column = sent.group_by or group_by, sent.sum or summed
        asked = replace(options, history=history, columns=columns_named(groups, column))
        intake = attrition.intake
        staff = intake.file(body, asked) if is_file else intake.records(sent.records, asked)
        return forecast(attrition, staff, groups, performance, summed=column).model_dump_json()

    return JsonBytes(await (service.bulk if is_file else service.lane_for(body)).run(work))
