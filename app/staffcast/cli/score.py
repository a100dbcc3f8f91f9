"""`staffcast score`: a result for each row of a file."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from staffcast import load
from staffcast.cli.intake_options import HorizonOption, months_of, with_intake_options
from staffcast.cli.options import (
    MODELS,
    DeviceOption,
    FileArgument,
    ModelsOption,
    TaskArgument,
    VersionOption,
)
from staffcast.errors import InputError

if TYPE_CHECKING:
    from staffcast.intake.options import IntakeOptions

commands = typer.Typer()

Out = Annotated[Path, typer.Option(metavar="FILE", help="A .csv, .xlsx or .parquet file to write.")]
Keep = Annotated[
    list[str] | None, typer.Option(metavar="COL", help="A column to copy. Repeatable.")
]
ReasonCount = Annotated[
    int, typer.Option(min=0, metavar="N", help="Add each person's N main reasons.")
]
IncludeLeavers = Annotated[
    bool, typer.Option("--include-leavers", help="Score those who have left too.")
]


@commands.command()
@with_intake_options
def score(
    task: TaskArgument,
    file: FileArgument,
    out: Out,
    options: "IntakeOptions",
    keep: Keep = None,
    reasons: ReasonCount = 0,
    horizon: HorizonOption = None,
    include_leavers: IncludeLeavers = False,
    models: ModelsOption = MODELS,
    version: VersionOption = None,
    device: DeviceOption = "auto",
) -> None:
    """Score the people in a file. Every row keeps its place."""
    from staffcast.analysis.explain.explainer import Explainer
    from staffcast.inference.files import FileScorer
    from staffcast.inference.results import Reasons

    trained = load(task, models, version=version, device=device)
    predictor = trained.at_horizon(months_of(horizon), options.day)
    explained = None
    if reasons:
        explained = Reasons(partial(Explainer(predictor).reasons, day=options.day), reasons)
    options = replace(options, include_leavers=include_leavers)
    tally = FileScorer(predictor, file, options, keep or (), explained).write(out)
    if not tally.rows:
        typer.echo(f"{file} has no rows under its header.", err=True)
    elif tally.failed and not tally.scored:
        raise InputError(f"No row could be scored: {tally.first_failure}. {out} has every error.")
    scored = f"{tally.scored:,} of {tally.rows:,} rows"
    typer.echo(f"Scored {scored} with {task} version {predictor.bundle.version}, and wrote {out}.")
    for why, rows in tally.skipped.most_common():
        typer.echo(f"Passed over {rows:,}. {why}")
    if tally.failed:
        failed = f"{tally.failed:,} could not be read; see the error column"
        typer.echo(f"{failed}. The first is {tally.first_failure}.", err=True)
    for warning in (*predictor.warnings, *tally.warnings):
        typer.echo(warning, err=True)
    if (advice := predictor.manifest.advice) and advice.fit_for == "teams":
        typer.echo(f"{advice.headline}. {advice.reason}", err=True)
