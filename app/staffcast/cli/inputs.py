"""`staffcast inputs`: the records that a caller of /predict would send."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from staffcast import load
from staffcast.cli.intake_options import with_intake_options
from staffcast.cli.options import MODELS, FileArgument, ModelsOption, TaskArgument, VersionOption
from staffcast.cli.output import show_warnings

if TYPE_CHECKING:
    from staffcast.intake.options import IntakeOptions

commands = typer.Typer()

Out = Annotated[
    Path, typer.Option(metavar="FILE", help="A .json, .jsonl, .csv, .xlsx or .parquet file.")
]


@commands.command()
@with_intake_options
def inputs(
    task: TaskArgument,
    file: FileArgument,
    out: Out,
    options: "IntakeOptions",
    models: ModelsOption = MODELS,
    version: VersionOption = None,
) -> None:
    """Write the model's inputs for each employed person, derived ones too, as records to send."""
    from staffcast.inference.files import refuse_overwriting
    from staffcast.inference.sendable import sendable_records, write_records

    refuse_overwriting(out, file, options)
    predictor = load(task, models, version=version, device="cpu")
    roster = predictor.intake.file(file, options)
    write_records(sendable_records(predictor.manifest, roster), out)
    typer.echo(
        f"Wrote {len(roster.people):,} records for {task} version {predictor.bundle.version}, "
        f"as of {roster.day}, to {out}."
    )
    show_warnings(roster.skipped().warnings(), on_stderr=True)
