"""`staffcast drift`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from staffcast import load
from staffcast.cli.intake_options import with_intake_options
from staffcast.cli.options import (
    MODELS,
    JsonOption,
    ModelsOption,
    TaskArgument,
    VersionOption,
    opened_log,
)
from staffcast.cli.output import show_json, show_table, show_warnings
from staffcast.errors import InputError

if TYPE_CHECKING:
    from staffcast.analysis.drift.report import Drift, Shares
    from staffcast.intake.options import IntakeOptions

DRIFTED = 3  # the exit status; 1 is a failure and 2 is bad usage

commands = typer.Typer()


@commands.command()
@with_intake_options
def drift(
    task: TaskArgument,
    options: "IntakeOptions",
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Default: the log's recent decisions.")
    ] = None,
    fail: Annotated[bool, typer.Option("--fail", help=f"Exit with {DRIFTED} on drift.")] = False,
    models: ModelsOption = MODELS,
    version: VersionOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare a file, or recent traffic, with the model's training data."""
    from staffcast.analysis.drift.report import roster_drift, traffic_drift
    from staffcast.intake.options import IntakeOptions
    from staffcast.ledger.decisions import DecisionLog

    if file is None and options != IntakeOptions():
        raise InputError(
            "--as-of, --id, --history, --sheet, --encoding, --blank and --date-order say how to "
            "read a file. Give the FILE, or leave them out to compare the log's recent decisions."
        )
    predictor = load(task, models, version=version)
    if file:
        result = roster_drift(predictor, predictor.intake.file(file, options))
    else:
        with opened_log() as engine:
            result = traffic_drift(predictor, DecisionLog(engine))
    if as_json:
        show_json(result.model_dump())
    else:
        _show_drift(result)
    if fail and result.status == "drifted":
        raise typer.Exit(DRIFTED)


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


def _rates(rate: "Shares") -> str:
    now = "-" if rate.now is None else f"{rate.now:.1%}"
    return f"{now} ({rate.training:.1%})"
