from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from staffcast.cli.options import MODELS, ModelsOption, TaskArgument
from staffcast.errors import BundleError, InputError, NotFoundError
from staffcast.tasks import Task

if TYPE_CHECKING:
    from staffcast.bundle.manifest import Manifest
    from staffcast.bundle.store import ModelStore

commands = typer.Typer()
group = typer.Typer(no_args_is_help=True)
commands.add_typer(group, name="models", help="List versions, and choose the live one.")

_HEADINGS = ("Version", "Trained", "Recipe", "Rows", "Inputs", "ROC AUC", "Brier", "Notes")


@group.command("list")
def list_versions(models: ModelsOption = MODELS) -> None:
    """Show every version with its held-out figures."""
    from staffcast.bundle.store import ModelStore

    store = ModelStore(models)
    if not store.tasks():
        raise NotFoundError(f"There is no model in {models}. Train one with `staffcast train`.")
    for task in store.tasks():
        _show(store, task, store.versions(task))


@group.command()
def promote(
    task: TaskArgument,
    version: Annotated[int, typer.Argument(metavar="VERSION")],
    force: Annotated[
        bool, typer.Option("--force", help="Even if callers would have to send new fields.")
    ] = False,
    models: ModelsOption = MODELS,
) -> None:
    """Make a version live. Running services follow within seconds."""
    import staffcast
    from staffcast.bundle.compatibility import breaking_changes
    from staffcast.bundle.store import ModelStore

    store = ModelStore(models)
    candidate = staffcast.load(task, models, version=version, device="cpu").manifest
    live_version = store.live_version(task) or version
    _show(store, task, list(dict.fromkeys([live_version, version])))
    live = _manifest(store, task, live_version)
    if live and not force and (changes := breaking_changes(live, candidate)):
        raise InputError(
            f"Callers of version {live_version} would break: {'; '.join(changes)}. "
            "Update them first, then promote with --force."
        )
    store.promote(task, version)
    typer.echo(f"Version {version} of the {task} model is live.")


@group.command()
def rollback(task: TaskArgument, models: ModelsOption = MODELS) -> None:
    """Return to the version that was live before this one."""
    import staffcast
    from staffcast.bundle.store import ModelStore

    store = ModelStore(models)
    version = store.previous_version(task)
    staffcast.load(task, models, version=version, device="cpu")  # raises if it is damaged
    store.rollback(task)
    typer.echo(f"Version {version} of the {task} model is live.")


def _show(store: ModelStore, task: Task, versions: Sequence[int]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(*_HEADINGS, title=task, title_justify="left", box=box.SIMPLE_HEAD, padding=0)
    for version in versions:
        label = f"{version} (live)" if version == store.live_version(task) else str(version)
        manifest = _manifest(store, task, version)
        table.add_row(label, *(_figures(manifest) if manifest else [""] * 6 + ["damaged"]))
    Console().print(table)


def _manifest(store: ModelStore, task: Task, version: int) -> Manifest | None:
    try:
        return store.open(task, version).manifest
    except (BundleError, NotFoundError):
        return None


def _figures(manifest: Manifest) -> list[str]:
    evaluation = manifest.evaluation
    low, high = evaluation.intervals["roc_auc"]
    notes = ["no skill"] * (not evaluation.has_skill) + ["demo"] * manifest.demo
    return [
        f"{manifest.trained_at:%Y-%m-%d}",
        manifest.recipe,
        f"{manifest.training_rows:,}",
        str(len(manifest.inputs)),
        f"{evaluation.metrics['roc_auc']:.3f} ({low:.2f}-{high:.2f})",
        f"{evaluation.metrics['brier']:.3f}",
        ", ".join(notes),
    ]
