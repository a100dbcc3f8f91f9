"""`staffcast score`: a prediction for each row of a file."""

from pathlib import Path
from typing import Annotated

import typer

from staffcast import load
from staffcast.cli.options import (
    MODELS,
    AsOfOption,
    DeviceOption,
    FileArgument,
    ModelsOption,
    SheetOption,
    TaskArgument,
    VersionOption,
    day_or_today,
)
from staffcast.errors import InputError

commands = typer.Typer()

Out = Annotated[Path, typer.Option(metavar="FILE", help="A .csv, .xlsx or .parquet file to write.")]
Id = Annotated[str | None, typer.Option("--id", metavar="COL", help="The employee id's column.")]
Keep = Annotated[
    list[str] | None, typer.Option(metavar="COL", help="A column to copy. Can be repeated.")
]
ReasonCount = Annotated[
    int, typer.Option(min=0, metavar="N", help="Add each row's N main reasons. Much slower.")
]


@commands.command()
def score(
    task: TaskArgument,
    file: FileArgument,
    out: Out,
    id_column: Id = None,
    keep: Keep = None,
    reasons: ReasonCount = 0,
    as_of: AsOfOption = None,
    sheet: SheetOption = None,
    models: ModelsOption = MODELS,
    version: VersionOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Write a prediction for each row of a file, in order."""
    from staffcast.analysis.explain.explainer import Explainer
    from staffcast.inference.files import FileScorer
    from staffcast.inference.results import Reasons

    predictor = load(task, models, version=version, device=device)
    today = day_or_today(as_of)
    explained = Reasons(Explainer(predictor).reasons, reasons) if reasons else None
    tally = FileScorer(predictor, file, today, sheet, id_column, keep or (), explained).write(out)

    if not tally.rows:
        typer.echo(f"{file} has no rows under its header.", err=True)
    elif tally.failed == tally.rows:
        raise InputError(f"No row could be scored: {tally.first_failure}. {out} has every error.")
    scored = f"{tally.rows - tally.failed:,} of {tally.rows:,} rows"
    typer.echo(f"Scored {scored} with {task} version {predictor.bundle.version}, and wrote {out}.")
    if tally.failed:
        failed = f"{tally.failed:,} could not be read; see the error column"
        typer.echo(f"{failed}. The first is {tally.first_failure}.", err=True)
    for warning in predictor.manifest.warnings:
        typer.echo(warning, err=True)
