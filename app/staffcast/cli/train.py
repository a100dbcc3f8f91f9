"""`staffcast train`"""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from staffcast.cli.data_options import with_data_options
from staffcast.cli.options import (
    MODELS,
    FileArgument,
    ModelsOption,
    SheetOption,
    TaskArgument,
    needing_train_extra,
)
from staffcast.cli.train_results import show_results
from staffcast.tasks import Recipe

if TYPE_CHECKING:
    from staffcast_training.columns.options import DataOptions
    from staffcast_training.pipeline import Trained

commands = typer.Typer()


@commands.command()
@with_data_options
def train(
    task: TaskArgument,
    file: FileArgument,
    options: "DataOptions",
    again: Annotated[
        bool, typer.Option("--again", help="Reuse the live version's options, but for --as-of.")
    ] = False,
    recipe: Annotated[Recipe | None, typer.Option(help="paper follows the publication.")] = None,
    seed: Annotated[
        int | None,
        typer.Option(min=0, max=2**31 - 1, metavar="N", help="The same seed, the same model."),
    ] = None,
    follow_up: Annotated[
        str | None,
        typer.Option(metavar="N|P%", help="Answer yes for only this many, highest scores first."),
    ] = None,
    sheet: SheetOption = None,
    models: ModelsOption = MODELS,
) -> None:
    """Train a new model version on a table, and write its report."""
    from staffcast.bundle.store import ModelStore
    from staffcast.cli.check import show_check, showing_failed_check

    started = time.monotonic()
    store = ModelStore(models)

    def progress(stage: str) -> None:
        typer.echo(f"{time.monotonic() - started:5.0f} s  {stage}")

    with needing_train_extra(), showing_failed_check():
        from staffcast_training import pipeline
        from staffcast_training.evaluation.cutoffs import FollowUp
        from staffcast_training.saved_options import TrainingOptions

        run = TrainingOptions(
            data=options, recipe=recipe, seed=seed, follow_up=follow_up, sheet=sheet
        )
        if again:
            run = run.again(store.open(task).manifest, file)
            for path in run.data.history:
                typer.echo(f"History: {path}")
        trained = pipeline.train(
            task,
            file,
            run.data,
            store,
            recipe=run.recipe or "default",
            seed=run.seed or 0,
            sheet=run.sheet,
            follow_up=None if run.follow_up is None else FollowUp.parse(run.follow_up),
            saved_options=run.to_save(),
            checked=show_check,
            progress=progress,
        )
    show_results(trained.manifest)
    typer.echo(f"Report: {trained.report}")
    typer.echo(_status(trained, store.live_version(task), models))


def _status(trained: "Trained", live: int | None, models: Path) -> str:
    import shlex

    task, version = trained.manifest.task, trained.version
    if live == version:
        return f"Version {version} of the {task} model is live."
    where = "" if models == MODELS else f" --models {shlex.quote(str(models))}"
    other = "none is" if live is None else f"version {live} is"
    return (
        f"Version {version} of the {task} model is not live; {other}. "
        f"To switch: staffcast models promote {task} {version}{where}"
    )
