"""Query parameters. Each is used or refused, and never dropped."""

from datetime import date
from typing import Annotated, get_origin

from fastapi import Depends, Query, Request, params
from fastapi.dependencies.utils import get_flat_params
from fastapi.routing import APIRoute
from pydantic import BeforeValidator

from staffcast.errors import Problem, RecordError
from staffcast.intake.options import IntakeOptions
from staffcast.values.dates import DateOrder

_LONGEST_NAME = 30
_parameters: dict[tuple[str, str], dict[str, bool]] = {}  # by route: whether each may be repeated

# Pydantic alone would take a number as seconds since 1970.
IsoDate = Annotated[date, BeforeValidator(date.fromisoformat)]

Version = Annotated[int | None, Query(ge=1, description="Pin a version. Default: the live one.")]
SheetName = Annotated[str | None, Query(description="The sheet of an uploaded workbook.")]
AsOf = Annotated[IsoDate | None, Query(description="The day asked about. Default: today.")]
Horizon = Annotated[
    str | None, Query(description="Attrition: whole months up to the trained horizon, such as 6m.")
]


async def _day(as_of: AsOf = None) -> date:
    return as_of or date.today()


Day = Annotated[date, Depends(_day)]


async def _intake_options(
    day: Day,
    id_column: Annotated[str | None, Query(alias="id", description="The id's column.")] = None,
    sheet: SheetName = None,
    encoding: Annotated[str | None, Query(description="Of a file, such as cp1251.")] = None,
    blank: Annotated[tuple[str, ...], Query(description="Words that mean an empty cell.")] = (),
    date_order: Annotated[DateOrder | None, Query(description="How 03/04/2024 is meant.")] = None,
) -> IntakeOptions:
    return IntakeOptions(
        day=day,
        id_column=id_column,
        sheet=sheet,
        encoding=encoding,
        blanks=blank,
        date_order=date_order,
    )


Options = Annotated[IntakeOptions, Depends(_intake_options)]


def check_query(request: Request) -> None:
    """FastAPI ignores a name that it does not know, a blank value, and all but the last copy."""
    known = _known_parameters(request.scope["route"])
    for name in request.query_params:
        values = request.query_params.getlist(name)
        if name not in known:
            # An employee's value could stand where a name should.
            shown = name if name.isidentifier() and len(name) <= _LONGEST_NAME else "(other)"
            raise _refused(shown, f"is unknown; this route takes {', '.join(known) or 'none'}")
        if len(values) > 1 and not known[name]:
            raise _refused(name, "is given more than once")
        if not all(values):
            raise _refused(name, "is blank; give a value, or leave it out")


def _known_parameters(route: APIRoute) -> dict[str, bool]:
    key = route.name, route.path
    if key not in _parameters:
        _parameters[key] = {
            each.alias: get_origin(each.field_info.annotation) in (list, tuple)
            for each in get_flat_params(route.dependant)
            if isinstance(each.field_info, params.Query)
        }
    return _parameters[key]


def _refused(name: str, message: str) -> RecordError:
    return RecordError([Problem(f"query.{name}", message)])
