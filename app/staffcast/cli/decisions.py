"""`staffcast decisions`, `employees` and `outcomes`: the decision log, with no service running."""

from datetime import datetime
from typing import Annotated

import typer

from staffcast import load
from staffcast.cli.options import (
    MODELS,
    FileArgument,
    JsonOption,
    ModelsOption,
    SheetOption,
    TaskArgument,
    opened_log,
)
from staffcast.cli.output import show_json, show_table
from staffcast.errors import InputError

decisions = typer.Typer(no_args_is_help=True, help="Look up, explain and override predictions.")
employees = typer.Typer(no_args_is_help=True, help="Export or erase what is held about a person.")
outcomes = typer.Typer(no_args_is_help=True, help="Compare predictions with what happened.")
commands = typer.Typer()
commands.add_typer(decisions, name="decisions")
commands.add_typer(employees, name="employees")
commands.add_typer(outcomes, name="outcomes")

PredictionId = Annotated[str, typer.Argument(metavar="ID", help="A prediction_id.")]
EmployeeId = Annotated[str, typer.Argument(metavar="ID", help="The employee_id, as it was sent.")]


@decisions.command()
def show(prediction_id: PredictionId) -> None:
    """Print a past prediction, with its inputs and any overrides."""
    from staffcast.ledger.decisions import DecisionLog
    from staffcast.ledger.overrides import with_overrides

    with opened_log() as engine:
        show_json(with_overrides(engine, [DecisionLog(engine).get(prediction_id)])[0])


@decisions.command()
def explain(prediction_id: PredictionId, models: ModelsOption = MODELS) -> None:
    """Explain a past prediction with the model version that made it."""
    from staffcast.analysis.explain.explainer import Explainer
    from staffcast.decisions.people import explain_decision
    from staffcast.ledger.decisions import DecisionLog

    with opened_log() as engine:
        decision = DecisionLog(engine).get(prediction_id)
    predictor = load(decision.task, models, version=decision.version, device="cpu")
    show_json(explain_decision(decision, predictor, Explainer))


@decisions.command()
def override(
    prediction_id: PredictionId,
    reason: Annotated[str, typer.Option(help="Why the reviewer disagrees.")],
    prediction: Annotated[bool | None, typer.Option("--yes/--no", help="Their ruling.")] = None,
    band: Annotated[str | None, typer.Option(help="low, medium or high.")] = None,
    reviewer: Annotated[str | None, typer.Option(help="Who ruled.")] = None,
) -> None:
    """Record a reviewer's ruling beside a prediction."""
    from pydantic import ValidationError

    from staffcast.ledger.decisions import DecisionLog
    from staffcast.ledger.keys import COMMAND_LINE
    from staffcast.ledger.overrides import Override, add_override

    given = {"prediction": prediction, "band": band, "reason": reason, "reviewer": reviewer}
    try:
        ruling = Override.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        advice = f"--{first['loc'][0]}: {first['msg']}." if first["loc"] else None
        raise InputError(advice or "Give the ruling: --yes, --no or --band.") from None
    with opened_log() as engine:
        add_override(engine, DecisionLog(engine).get(prediction_id), ruling, COMMAND_LINE)
    typer.echo("Recorded the override.")


@decisions.command()
def vacuum() -> None:
    """Rewrite the log's files without erased rows. Scoring is unavailable meanwhile."""
    from staffcast.ledger.database import backend_of, transaction

    with opened_log() as engine, transaction(engine) as connection:
        backend_of(engine).vacuum(connection)
    typer.echo("Rewrote the decision log.")


@employees.command()
def export(employee_id: EmployeeId, models: ModelsOption = MODELS) -> None:
    """Print everything held about one person, as JSON."""
    from staffcast.bundle.store import ModelStore
    from staffcast.decisions.people import export_employee

    with opened_log() as engine:
        show_json(export_employee(engine, ModelStore(models), employee_id))


@employees.command()
def erase(employee_id: EmployeeId, models: ModelsOption = MODELS) -> None:
    """Erase one person's decisions, overrides and outcomes for good, and print the receipt."""
    from staffcast.bundle.store import ModelStore
    from staffcast.decisions.people import erase_employee
    from staffcast.ledger.keys import COMMAND_LINE

    with opened_log() as engine:
        show_json(erase_employee(engine, ModelStore(models), employee_id, COMMAND_LINE))


@employees.command()
def receipts() -> None:
    """List past erasures."""
    from staffcast.ledger.people import Receipt, list_receipts

    with opened_log() as engine:
        show_table(Receipt._fields, list_receipts(engine))


@outcomes.command("load")
def load_outcomes(
    task: TaskArgument,
    file: FileArgument,
    id: Annotated[str, typer.Option(metavar="COL", help="Employee ids.")] = "employee_id",
    target: Annotated[str, typer.Option(metavar="COL", help="What happened.")] = "outcome",
    positive: Annotated[
        list[str] | None, typer.Option(metavar="VALUE", help="A target value that means yes.")
    ] = None,
    date: Annotated[str | None, typer.Option(metavar="COL", help="When it happened.")] = None,
    exited: Annotated[
        str | None, typer.Option(metavar="COL", help="Exit dates, in place of --target and --date.")
    ] = None,
    as_of: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="The file's date. Default: today.")
    ] = None,
    sheet: SheetOption = None,
) -> None:
    """Load what really happened. Loading the same rows twice changes nothing."""
    from staffcast.decisions.outcomes import Columns, read_file
    from staffcast.ledger.keys import COMMAND_LINE
    from staffcast.ledger.outcomes import store_outcomes
    from staffcast.tables.reader import read_table

    columns = Columns(id, target, positive or (), date, exited)
    found = read_file(task, read_table(file, sheet=sheet), columns, as_of.date() if as_of else None)
    with opened_log() as engine:
        new = store_outcomes(engine, task, found, COMMAND_LINE)
    typer.echo(f"Read {len(found):,} outcomes, of which {new:,} are new or changed.")


@outcomes.command()
def compare(task: TaskArgument, as_json: JsonOption = False) -> None:
    """Show predicted against actual, for each model version."""
    from staffcast.analysis.track_record import track_record

    with opened_log() as engine:
        record = track_record(engine, task)
    if as_json:
        show_json(record.model_dump())
    elif record.versions:
        figures = ["version", "compared", "waiting", "predicted", "actual", "brier", "roc_auc"]
        show_table(figures, [[getattr(each, name) for name in figures] for each in record.versions])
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
