from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from staffcast.analysis.forecast.leavers import columns_named, forecast
from staffcast.analysis.forecast.results import Forecast
from staffcast.decisions.runs.forecasts import stored_forecast
from staffcast.errors import InputError
from staffcast.service.http.answers import while_caller_waits
from staffcast.service.http.bodies import read_people
from staffcast.service.http.dependencies import (
    Forecaster,
    JsonBytes,
    Scorer,
    ThisService,
    at_horizon,
    choose_model,
)
from staffcast.service.http.openapi import RecordOrBadRow, takes
from staffcast.service.http.queries import Horizon, Options, Version
from staffcast.service.http.workbooks import XLSX_CONTENT, wants_workbook, workbook_answer
from staffcast.service.parsing import parse_body
from staffcast.service.running.people import records_roster
from staffcast.tables.limits import Limits
from staffcast.values.horizons import read_horizon

router = APIRouter(tags=["Understand"])


class ForecastRequest(BaseModel, extra="forbid"):
    records: list[RecordOrBadRow]
    group_by: str | list[str] | None = Field(None, description="Any key, or a list of keys.")
    sum: str | None = Field(None, description="A key to total over leavers, such as salary.")


@router.get(
    "/forecast/attrition", response_model=Forecast, responses={200: {"content": XLSX_CONTENT}}
)
async def latest_forecast(
    caller: Forecaster,
    service: ThisService,
    request: Request,
    horizon: Annotated[
        str | None, Query(description="One that the run stored, such as 6m. Default: its own.")
    ] = None,
) -> Response:
    """The forecast that the latest `staffcast run attrition` stored."""
    months = None if horizon is None else read_horizon(horizon)
    stored = await service.light.run(stored_forecast, service.engine, months)
    return await service.light.run(_as_asked, request, Forecast.model_validate(stored))


@router.post(
    "/forecast/attrition",
    response_model=Forecast,
    responses={200: {"content": XLSX_CONTENT}},
    openapi_extra=takes(ForecastRequest, or_file=True),
)
async def forecast_leavers(
    caller: Scorer,
    service: ThisService,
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
    people = await read_people(request)

    def work(limits: Limits) -> Response:
        sent = (
            ForecastRequest(records=[])
            if people.is_file
            else parse_body(people.body, ForecastRequest)
        )
        groups_twice, sums_twice = group_by and sent.group_by, summed and sent.sum
        if groups_twice or sums_twice:
            raise InputError("Give group_by and sum in the body or in the address, not in both.")
        groups, column = sent.group_by or group_by, sent.sum or summed
        asked = replace(options, columns=columns_named(groups, column))
        if people.is_file:
            staff = people.file_roster(attrition, asked, limits)
        else:
            staff = records_roster(attrition, sent.records, asked, limits)
        return _as_asked(request, forecast(attrition, staff, groups, performance, summed=column))

    async with while_caller_waits(request.receive):
        return await service.jobs.run(people.load, work)


def _as_asked(request: Request, figures: Forecast) -> Response:
    if not wants_workbook(request):
        return JsonBytes(figures.model_dump_json())
    from staffcast.analysis.forecast.export import forecast_workbook  # it needs Polars

    return workbook_answer(forecast_workbook(figures), "attrition-forecast")
