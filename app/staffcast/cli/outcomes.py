"""`staffcast outcomes`: what really happened, and how the predictions fared."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from staffcast.cli.intake_options import with_intake_options
from staffcast.cli.options import (
    MODELS,
    FileArgument,
    JsonOption,
    ModelsOption,
    TaskArgument,
    opened_log,
)
from staffcast.cli.output import show_json, show_table
from staffcast.errors import InputError

if TYPE_CHECKING:
    from staffcast.analysis.track_record.figures import ModelRecord
    from staffcast.intake.options import IntakeOptions

outcomes = typer.Typer(no_args_is_help=True, help="Compare predictions with what happened.")
commands = typer.Typer()
commands.add_typer(outcomes, name="outcomes")

_FIGURES = ("months", "compared", "waiting", "predicted", "actual", "brier", "roc_auc")


@outcomes.command("load")
@with_intake_options
def load_outcomes(
    task: TaskArgument,
    file: FileArgument,
    options: "IntakeOptions",
    target: Annotated[str | None, typer.Option(metavar="COL", help="What happened.")] = None,
    positive: Annotated[
        list[str] | None, typer.Option(metavar="VALUE", help="A target value that means yes.")
    ] = None,
    date: Annotated[str | None, typer.Option(metavar="COL", help="When it happened.")] = None,
    exited: Annotated[
        str | None, typer.Option(metavar="COL", help="Exit dates, in place of --target and --date.")
    ] = None,
    exit_reason: Annotated[str | None, typer.Option(metavar="COL", help="Why they left.")] = None,
    resignation: Annotated[
        list[str] | None,
        typer.Option(metavar="VALUE", help="A reason that counts, for a model that saved none."),
    ] = None,
    models: ModelsOption = MODELS,
) -> None:
    """Load what really happened to the people who were scored.

    Columns default to those that the live model was trained on. --as-of is the day on which the
    file was made. Loading the same rows twice changes nothing.
    """
    from staffcast.bundle.store import ModelStore
    from staffcast.decisions.outcomes import OutcomeColumns, OutcomeLoader
    from staffcast.ledger.keys import COMMAND_LINE

    if options.history:
        raise InputError("Outcomes come from FILE alone. Leave --history out.")
    columns = OutcomeColumns(target, positive or (), date, exited, exit_reason, resignation or ())
    with opened_log() as engine:
        loader = OutcomeLoader(engine, ModelStore(models), task, COMMAND_LINE)
        loaded = loader.file(file, columns, options)
    typer.echo(f"Read {loaded.read:,} outcomes, of which {loaded.new:,} are new or changed.")
    if loaded.not_scored:
        typer.echo(f"People passed over, with no decision in the log: {loaded.not_scored:,}.")


@outcomes.command()
def compare(task: TaskArgument, models: ModelsOption = MODELS, as_json: JsonOption = False) -> None:
    """Show predicted against actual, for each model version and each run."""
    from staffcast.analysis.track_record.record import track_record
    from staffcast.bundle.store import ModelStore

    with opened_log() as engine:
        record = track_record(engine, ModelStore(models), task)
    if as_json:
        show_json(record.model_dump())
    elif record.versions:
        _show(record.versions, ["version"])
        if record.runs:
            typer.echo()
            _show(record.runs, ["as_of", "version"])
        for each in record.versions:
            for note in each.notes:
                typer.echo(f"\nVersion {each.version}: {note}")
    else:
        typer.echo(
            f"None of the {record.outcomes:,} loaded outcomes follows a logged prediction "
            "for the same employee_id. See `staffcast outcomes load`."
        )


@outcomes.command()
def clear(task: TaskArgument) -> None:
    """Erase every outcome loaded for a task, as after loading the wrong file."""
    from staffcast.ledger.outcomes import clear_outcomes

    with opened_log() as engine:
        typer.echo(f"Erased {clear_outcomes(engine, task):,} outcomes.")


def _show(records: Sequence["ModelRecord"], names: list[str]) -> None:
    """A line for each shorter horizon that has matured, and one for the full horizon."""
    rows = []
    for record in records:
        shorter = [each for each in record.horizons if each.months != record.months]
        labels = [getattr(record, name) for name in names]
        rows += [labels + [getattr(each, name) for name in _FIGURES] for each in (*shorter, record)]
    show_table([*names, *_FIGURES], rows)
