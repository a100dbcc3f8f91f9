"""The options that say how to take a table of people, declared once for every command that does."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from staffcast.cli.option_groups import option_group
from staffcast.cli.options import (
    AsOfOption,
    BlankOption,
    EncodingOption,
    HistoryOption,
    SheetOption,
    day_or_today,
)

if TYPE_CHECKING:
    from staffcast.intake.options import IntakeOptions

HorizonOption = Annotated[
    str | None, typer.Option(metavar="SPAN", help="Look less far ahead than trained, such as 6m.")
]


@option_group
def with_intake_options(
    as_of: AsOfOption = None,
    id_column: Annotated[
        str | None, typer.Option("--id", metavar="COL", help="The employee id's column.")
    ] = None,
    history: HistoryOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    blank: BlankOption = None,
    date_order: Annotated[
        Literal["day-first", "month-first"] | None, typer.Option(help="How 03/04/2024 is meant.")
    ] = None,
) -> "IntakeOptions":
    from staffcast.intake.options import IntakeOptions

    return IntakeOptions(
        day=day_or_today(as_of),
        id_column=id_column,
        history=history or (),
        sheet=sheet,
        encoding=encoding,
        blanks=blank or (),
        date_order=date_order,
    )


def months_of(horizon: str | None) -> int | None:
    from staffcast.values.horizons import read_horizon

    return None if horizon is None else read_horizon(horizon)
