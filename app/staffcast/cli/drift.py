"""`staffcast drift`"""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from staffcast import load
from staffcast.cli.options import (
    MODELS,
    AsOfOption,
    JsonOption,
    ModelsOption,
    SheetOption,
    TaskArgument,
    VersionOption,
    day_or_today,
    opened_log,
)
from staffcast.cli.output import show_json, show_table, show_warnings

if TYPE_CHECKING:
    from staffcast.analysis.drift.report import Drift, Rate
    from staffcast.analysis.workforce import Rows

DRIFTED = 3  # the exit status; 1 is a failure and 2 is bad usage

commands = typer.Typer()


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
    from staffcast.analysis.drift.report import file_drift, traffic_drift
    from staffcast.ledger.decisions import DecisionLog

    predictor = load(task, models, version=version)
    if file:
        result = file_drift(predictor, _rows(file, sheet, as_of))
    else:
        with opened_log() as engine:
            result = traffic_drift(predictor, DecisionLog(engine))
    show_json(result.model_dump()) if as_json else _show_drift(result)
    if fail and result.status == "drifted":
        raise typer.Exit(DRIFTED)


def _rows(file: Path, sheet: str | None, as_of: datetime | None) -> "Rows":
    from staffcast.analysis.workforce import Rows
    from staffcast.tables.reader import read_table

    table = read_table(file, sheet=sheet, keep_faults=True)
    return Rows(table, day_or_today(as_of))


def _show_drift(result: "Drift") -> None:
    rows = [
        [e.field, e.status, e.psi, _rates(e.blank_rate), _rates(e.unseen_rate), e.change or ""]
        for e in result.inputs
    ]
    score = result.score
    rows.append(["(score)", score.status, score.psi, None, None, score.change or ""])
    show_table(["Input", "Status", "PSI", "Blank (training)", "Unseen (training)", "Change"], rows)
    version = result.model["version"]
    typer.echo(f"\n{result.status.capitalize()}: {result.rows:,} rows against version {version}.")
    show_warnings(result.warnings)


def _rates(rate: "Rate") -> str:
    now = "-" if rate.now is None else f"{rate.now:.1%}"
    return f"{now} ({rate.training:.1%})"
