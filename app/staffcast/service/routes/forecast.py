from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from staffcast.analysis.forecast.leavers import Forecast, forecast
from staffcast.analysis.workforce import Records, Rows, Workforce
from staffcast.errors import InputError
from staffcast.service.http.bodies import (
    check_rows,
    parse_body,
    parse_table,
    read_records_or_file,
)
from staffcast.service.http.dependencies import (
    Forecaster,
    JsonBytes,
    Parts,
    Sheet,
    Version,
    choose_model,
)
from staffcast.service.http.openapi import RecordOrBadRow, takes

router = APIRouter(tags=["Understand"])


class Staff(BaseModel, extra="forbid"):
    records: list[RecordOrBadRow]
    group_by: str | None = Field(None, description="Any key of the records.")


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
