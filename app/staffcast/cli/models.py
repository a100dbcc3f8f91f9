from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from staffcast.cli.compare import compare
from staffcast.cli.options import MODELS, ModelsOption, TaskArgument
from staffcast.cli.output import show_table, show_warnings
from staffcast.errors import BundleError, InputError, NotFoundError
from staffcast.tasks import Task

if TYPE_CHECKING:
    from staffcast.bundle.folder import Bundle
    from staffcast.bundle.manifest import Manifest
    from staffcast.bundle.store import ModelStore

commands = typer.Typer()
group = typer.Typer(no_args_is_help=True)
commands.add_typer(group, name="models", help="List and compare versions, and choose the live one.")

_HEADINGS = (
    "Version",
    "Trained",
    "Recipe",
    "Rows",
    "Inputs",
    "ROC AUC",
    "Brier",
    "Horizon",
    "Digest",
    "Notes",
    "The chance that",
)


@group.command("list")
def list_versions(models: ModelsOption = MODELS) -> None:
    """Show every version with its held-out figures."""
    from staffcast.bundle.store import ModelStore

    store = ModelStore(models)
    if not store.tasks():
        raise NotFoundError(f"There is no model in {models}. Train one with `staffcast train`.")
    for task in store.tasks():
        _show(store, task, store.versions(task))


group.command()(compare)


@group.command()
def promote(
    task: TaskArgument,
    version: Annotated[int, typer.Argument(metavar="VERSION")],
    force: Annotated[
        bool, typer.Option("--force", help="Even if the inputs, id, outcome or horizon change.")
    ] = False,
    models: ModelsOption = MODELS,
) -> None:
    """Make a version live. Running services follow within seconds."""
    import staffcast
    from staffcast.bundle.store import ModelStore

    store = ModelStore(models)
    candidate = staffcast.load(task, models, version=version, device="cpu").manifest
    live = store.live_version(task)
    _show(store, task, store.versions(task) if live is None else sorted({live, version}))
    if live not in (None, version):
        typer.echo(
            "Each version's figures come from its own test set, so they cannot be compared. For "
            f"that: staffcast models compare {task} {live} {version} FILE\n"
        )
    changes = _changes_from_live(store, candidate)
    if changes and not force:
        raise InputError(
            f"Version {version} would break callers of version {live}: {'; '.join(changes)}. "
            "Prepare them first, then promote with --force."
        )
    store.promote(task, version)
    _announce(task, version, changes)


@group.command()
def rollback(task: TaskArgument, models: ModelsOption = MODELS) -> None:
    """Return to the version that was live before this one."""
    import staffcast
    from staffcast.bundle.store import ModelStore

    store = ModelStore(models)
    version = store.previous_version(task)
    earlier = staffcast.load(task, models, version=version, device="cpu").manifest
    changes = _changes_from_live(store, earlier)
    store.rollback(task)
    _announce(task, version, changes)


def _changes_from_live(store: ModelStore, candidate: Manifest) -> list[str]:
    """Against the last live version that is sound, since a service refuses any other."""
    from staffcast.bundle.compatibility import breaking_changes

    for version in reversed(store.history(candidate.task)):
        if live := _sound_bundle(store, candidate.task, version):
            return breaking_changes(live.manifest, candidate)
    return []


def _announce(task: Task, version: int, changes: Sequence[str]) -> None:
    show_warnings([f"{change}." for change in changes])
    typer.echo(f"Version {version} of the {task} model is live.")


def _show(store: ModelStore, task: Task, versions: Sequence[int]) -> None:
    live, rows = store.live_version(task), []
    for version in versions:
        bundle = _sound_bundle(store, task, version)
        cells = _figures(bundle) if bundle else {"Notes": "damaged"}
        cells["Version"] = f"{version} (live)" if version == live else str(version)
        rows.append([cells.get(heading, "") for heading in _HEADINGS])
    typer.echo(task if live else f"{task}: no version is live")
    show_table(_HEADINGS, rows)
    typer.echo()


def _sound_bundle(store: ModelStore, task: Task, version: int) -> Bundle | None:
    try:
        return store.open(task, version)
    except (BundleError, NotFoundError):
        return None


def _figures(bundle: Bundle) -> dict[str, str]:
    manifest, evaluation = bundle.manifest, bundle.manifest.evaluation
    low, high = evaluation.intervals["roc_auc"]
    notes = {"no skill": not evaluation.has_skill, "demo": manifest.demo}
    return {
        "Trained": f"{manifest.trained_at:%Y-%m-%d}",
        "Recipe": manifest.recipe,
        "Rows": f"{manifest.training_rows:,}",
        "Inputs": str(len(manifest.inputs)),
        "ROC AUC": f"{evaluation.metrics['roc_auc']:.3f} ({low:.2f}-{high:.2f})",
        "Brier": f"{evaluation.metrics['brier']:.3f}",
        "Horizon": manifest.horizon,
        "Digest": bundle.digest,
        "Notes": ", ".join(note for note, applies in notes.items() if applies),
        "The chance that": manifest.outcome,
    }
