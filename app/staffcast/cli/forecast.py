"""`staffcast forecast`"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from staffcast import load
from staffcast.cli.intake_options import HorizonOption, months_of, with_intake_options
from staffcast.cli.options import MODELS, FileArgument, JsonOption, ModelsOption, VersionOption
from staffcast.cli.output import show_json, show_table, show_warnings
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.wording import printable

if TYPE_CHECKING:
    from staffcast.analysis.forecast.results import Figures, Forecast, Total
    from staffcast.intake.options import IntakeOptions

commands = typer.Typer()

GroupBy = Annotated[
    list[str] | None,
    typer.Option(metavar="COL", help="Any column. Repeat it to group by combinations."),
]
Summed = Annotated[
    str | None,
    typer.Option("--sum", metavar="COL", help="Also total a column, such as salary, over leavers."),
]
Out = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write the table to a .xlsx or .csv file.")
]


@commands.command()
@with_intake_options
def forecast(
    file: FileArgument,
    options: "IntakeOptions",
    group_by: GroupBy = None,
    summed: Summed = None,
    horizon: HorizonOption = None,
    out: Out = None,
    models: ModelsOption = MODELS,
    version: VersionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say how many of the people in a file are expected to leave."""
    from staffcast.analysis.forecast.export import write_forecast
    from staffcast.analysis.forecast.leavers import columns_named, forecast
    from staffcast.bundle.store import ModelStore
    from staffcast.inference.files import refuse_overwriting

    if out:
        refuse_overwriting(out, file, options)
    trained = load("attrition", models, version=version)
    attrition = trained.at_horizon(months_of(horizon), options.day)
    has_performance = "performance" in ModelStore(models).tasks()
    performance = load("performance", models) if has_performance else None
    staff = attrition.intake.file(file, replace(options, columns=columns_named(group_by, summed)))
    result = forecast(attrition, staff, group_by, performance, summed=summed)
    if out:
        write_forecast(result, out)
    if as_json:
        show_json(result.model_dump())
    else:
        _show(result, out)


def _show(result: "Forecast", out: Path | None) -> None:
    interval = f"{result.confidence:.0%} interval"
    headers = [*(result.group_columns or [""]), "People", "Expected leavers", "Share", interval]
    if result.overall.sum:
        headers += [f"Leavers' {result.sum}", interval]
    if result.overall.high_performers:
        headers.append("High performers at high risk")
    # The pool's many names would stretch the first column, so they go under the table.
    rows = [[*names, *_cells(result, figures)] for names, figures in result.rows()]
    if result.withheld:
        rows[-1][0] = "Pooled"
    show_table(headers, rows)
    typer.echo()
    if result.withheld:
        typer.echo(printable(f"{result.withheld.label}."))
        typer.echo(f"Groups are pooled so that no figure covers under {SMALLEST_GROUP} people.")
    typer.echo(f"Horizon: {result.horizon}. Model version {result.model['version']}.")
    show_warnings(result.warnings)
    if out:
        typer.echo(f"Wrote {out}.")


def _cells(result: "Forecast", figures: "Figures") -> list[object]:
    cells: list[object] = [
        f"{figures.people:,}",
        f"{figures.expected_leavers:,.1f}",
        f"{figures.expected_share:.1%}",
        "{:,} to {:,}".format(*figures.interval),
    ]
    if result.overall.sum:
        cells += _total(figures.sum) if figures.sum else [None, None]
    if result.overall.high_performers:
        cells.append(figures.high_performers.at_high_risk if figures.high_performers else None)
    return cells


def _total(total: "Total") -> list[str]:
    decimals = 0 if max(map(abs, total.interval)) >= 100 else 2
    expected, low, high = (f"{each:,.{decimals}f}" for each in (total.expected, *total.interval))
    return [expected, f"{low} to {high}"]
