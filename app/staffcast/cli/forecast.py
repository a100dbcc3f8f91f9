"""`staffcast forecast`"""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from staffcast import load
from staffcast.cli.intake_options import HorizonOption, months_of, with_intake_options
from staffcast.cli.options import (
    MODELS,
    FileArgument,
    JsonOption,
    ModelsOption,
    VersionOption,
)
from staffcast.cli.output import show_json, show_table, show_warnings
from staffcast.tasks import SMALLEST_GROUP

if TYPE_CHECKING:
    from staffcast.analysis.forecast.leavers import Figures, Forecast
    from staffcast.intake.options import IntakeOptions


commands = typer.Typer()


@commands.command()
@with_intake_options
def forecast(
    file: FileArgument,
    options: "IntakeOptions",
    group_by: Annotated[str | None, typer.Option(metavar="COL", help="Any column.")] = None,
    horizon: HorizonOption = None,
    models: ModelsOption = MODELS,
    version: VersionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say how many of the people in a file are expected to leave."""
    from staffcast.analysis.forecast.leavers import forecast
    from staffcast.bundle.store import ModelStore

    attrition = load("attrition", models, version=version).at_horizon(
        months_of(horizon), options.day
    )
    rates = "performance" in ModelStore(models).tasks()
    performance = load("performance", models) if rates else None
    options = replace(options, columns=[group_by] if group_by else [])
    result = forecast(attrition, attrition.intake.file(file, options), group_by, performance)
    show_json(result.model_dump()) if as_json else _show_forecast(result)


def _show_forecast(result: "Forecast") -> None:
    named: list[tuple[str, Figures]] = [("Everyone", result.overall)]
    named += [(group.group or "(blank)", group) for group in result.groups]
    if result.withheld:
        named.append((f"({result.withheld.groups:,} groups, pooled)", result.withheld))
    interval = f"{result.confidence:.0%} interval"
    headers = [result.group_by or "", "People", "Expected leavers", "Share", interval]
    headers += ["High performers at high risk"] * bool(result.overall.high_performers)
    show_table(headers, [[name, *_cells(figures)][: len(headers)] for name, figures in named])
    typer.echo(f"\nHorizon: {result.horizon}. Model version {result.model['version']}.")
    if result.withheld:
        typer.echo(
            f"Groups are pooled so that no figure covers fewer than {SMALLEST_GROUP} people."
        )
    show_warnings(result.warnings)


def _cells(figures: "Figures") -> list[object]:
    return [
        f"{figures.people:,}",
        f"{figures.expected_leavers:,.1f}",
        f"{figures.expected_share:.1%}",
        "{:,} to {:,}".format(*figures.interval),
        figures.high_performers.at_high_risk if figures.high_performers else None,
    ]
