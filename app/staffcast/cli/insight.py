from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from staffcast.cli.keys import opened_log, show_json, show_table
from staffcast.cli.options import (
    MODELS,
    FileArgument,
    JsonOption,
    ModelsOption,
    SheetOption,
    TaskArgument,
    VersionOption,
)
from staffcast.tasks import SMALLEST_GROUP, Task

if TYPE_CHECKING:
    from staffcast.inference.predictor import Predictor
    from staffcast.insight.drift import Comparison, Drift, Rate
    from staffcast.insight.forecast import Figures, Forecast
    from staffcast.insight.workforce import Rows

DRIFTED = 3  # the exit status; 1 is a failure and 2 is bad usage

commands = typer.Typer()

AsOfOption = Annotated[
    datetime | None,
    typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="The day that tenure is counted on."),
]


@commands.command()
def forecast(
    file: FileArgument,
    group_by: Annotated[str | None, typer.Option(metavar="COL", help="Any column.")] = None,
    as_of: AsOfOption = None,
    sheet: SheetOption = None,
    models: ModelsOption = MODELS,
    version: VersionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say how many of the people in a file are expected to leave."""
    from staffcast.bundle.store import ModelStore
    from staffcast.insight.forecast import forecast

    attrition = _predictor(models, "attrition", version)
    rates = "performance" in ModelStore(models).tasks()
    performance = _predictor(models, "performance") if rates else None
    result = forecast(attrition, _rows(file, sheet, as_of), group_by, performance)
    show_json(result.model_dump()) if as_json else _show_forecast(result)


@commands.command()
def drift(
    task: TaskArgument,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Default: the log's recent decisions.")
    ] = None,
    fail: Annotated[bool, typer.Option("--fail", help=f"Exit with {DRIFTED} on drift.")] = False,
    as_of: AsOfOption = None,
    sheet: SheetOption = None,
    models: ModelsOption = MODELS,
    version: VersionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare a file, or recent traffic, with the model's training data."""
    from staffcast.insight.drift import file_drift, traffic_drift
    from staffcast.ledger.decisions import DecisionLog

    predictor = _predictor(models, task, version)
    if file:
        result = file_drift(predictor, _rows(file, sheet, as_of))
    else:
        with opened_log() as engine:
            result = traffic_drift(predictor, DecisionLog(engine))
    show_json(result.model_dump()) if as_json else _show_drift(result)
    if fail and result.status == "drifted":
        raise typer.Exit(DRIFTED)


def _predictor(models: Path, task: Task, version: int | None = None) -> "Predictor":
    from staffcast.bundle.store import ModelStore
    from staffcast.inference.predictor import Predictor

    return Predictor(ModelStore(models).open(task, version))


def _rows(file: Path, sheet: str | None, as_of: datetime | None) -> "Rows":
    from staffcast.insight.workforce import Rows
    from staffcast.tables.reader import read_table

    table = read_table(file, sheet=sheet, keep_faults=True)
    return Rows(table, as_of.date() if as_of else date.today())


def _show_forecast(result: "Forecast") -> None:
    named: list[tuple[str, Figures]] = [("Everyone", result.overall)]
    named += [(_escaped(group.group or "(blank)"), group) for group in result.groups]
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
    _show_warnings(result.warnings)


def _cells(figures: "Figures") -> list[object]:
    return [
        f"{figures.people:,}",
        f"{figures.expected_leavers:,.1f}",
        f"{figures.expected_share:.1%}",
        "{:,} to {:,}".format(*figures.interval),
        figures.high_performers.at_high_risk if figures.high_performers else None,
    ]


def _show_drift(result: "Drift") -> None:
    rows = [
        [e.field, e.status, e.psi, _rates(e.blank_rate), _rates(e.unseen_rate), _change(e)]
        for e in result.inputs
    ]
    score = result.score
    rows.append(["(score)", score.status, score.psi, None, None, _change(score)])
    show_table(["Input", "Status", "PSI", "Blank (training)", "Unseen (training)", "Change"], rows)
    version = result.model["version"]
    typer.echo(f"\n{result.status.capitalize()}: {result.rows:,} rows against version {version}.")
    _show_warnings(result.warnings)


def _change(comparison: "Comparison") -> str:
    return _escaped(comparison.change or "")


def _escaped(cell: str) -> str:
    """A cell may hold codes that a terminal would obey."""
    return cell if cell.isprintable() else repr(cell)


def _rates(rate: "Rate") -> str:
    now = "-" if rate.now is None else f"{rate.now:.1%}"
    return f"{now} ({rate.training:.1%})"


def _show_warnings(warnings: list[str]) -> None:
    for warning in warnings:
        typer.echo(f"Warning: {warning}")
