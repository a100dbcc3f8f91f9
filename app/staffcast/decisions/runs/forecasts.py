"""The forecasts that a run stores, for readers who may not see individuals."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Engine

from staffcast.analysis.forecast.leavers import forecast
from staffcast.analysis.forecast.results import Forecast
from staffcast.errors import InputError, NotFoundError
from staffcast.inference.predictor import Predictor
from staffcast.intake.names import holds_names, names_people
from staffcast.intake.roster import Roster
from staffcast.ledger.runs import latest_run
from staffcast.schema.headers import named_header
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.horizons import stated_months
from staffcast.values.words import fold, is_blank

_USUAL_MONTHS = (3, 6, 12)


def grouping(staff: Roster, by: str | None, group_by: Sequence[str]) -> tuple[list[str], list[str]]:
    """The headers that group a run's figures, and a warning if `by` cannot."""
    headers = [named_header(staff.source.headers, "--group-by", name) for name in group_by]
    for header in headers:
        if _points_to_people(staff, header):
            raise InputError(
                f"--group-by: {header} holds people's names or ids, which a run never stores. "
                "Choose a column such as a department."
            )
    if headers or by is None:
        return list(dict.fromkeys(headers)), []
    header = named_header(staff.source.headers, "--by", by)
    if not _points_to_people(staff, header):
        return [header], []
    return [], [
        f"{header} holds people's names or ids, so it splits the workbooks and groups no figure. "
        "For figures by group, add --group-by with a column such as a department."
    ]


def _points_to_people(staff: Roster, header: str) -> bool:
    source = staff.source
    values = [value for value in source.cells(header).values if not is_blank(value)]
    if holds_names(header, values):
        return True
    # No list of names is complete, but the table has its own.
    spellings = set(map(fold, values))
    return any(
        not spellings.isdisjoint(map(fold, source.cells(names).values))
        for names in filter(names_people, source.headers)
    )


def forecasts_of(
    trained: Predictor, staff: Roster, months: int | None, group_by: Sequence[str]
) -> list[Forecast]:
    """Shortest horizon first. Which groups are withheld depends on the people alone."""
    if trained.manifest.task != "attrition" or len(staff.people) < SMALLEST_GROUP:
        return []
    horizons: Sequence[int | None] = [None]
    if longest := trained.manifest.horizon_months:
        horizons = sorted(m for m in {*_USUAL_MONTHS, months or longest, longest} if m <= longest)
    made = [forecast(trained.at_horizon(each, staff.day), staff, group_by) for each in horizons]
    return [each.model_copy(update={"columns": each.group_columns}) for each in made]


def forecast_for(forecasts: Sequence[Forecast], months: int | None) -> Forecast | None:
    return next((each for each in forecasts if stated_months(each.horizon) == months), None)


def as_stored(forecasts: Sequence[Forecast]) -> dict[str, Any] | None:
    return {each.horizon: each.model_dump(mode="json") for each in forecasts} or None


def stored_forecast(engine: Engine, months: int | None) -> dict[str, Any]:
    """The latest run's, for the run's own horizon unless another is asked for."""
    run = latest_run(engine, "attrition")
    if run is None:
        raise NotFoundError(
            "No forecast is stored yet. `staffcast run attrition` stores one, when it is given "
            "this service's STAFFCAST_DATABASE_URL."
        )
    if run.forecast is None:
        raise NotFoundError(
            f"The latest run, for {run.as_of}, has no forecast: it scored under "
            f"{SMALLEST_GROUP} people."
        )
    by_months: dict[int | None, dict[str, Any]] = {
        stated_months(horizon): each for horizon, each in run.forecast.items()
    }
    if found := by_months.get(months or run.horizon_months):
        return found
    if run.horizon_months is None:
        raise NotFoundError("The latest run's model has no horizon. Leave the horizon out.")
    stored = ", ".join(f"{each}m" for each in by_months)
    raise NotFoundError(f"The latest run stored no forecast for that horizon. It has {stored}.")
