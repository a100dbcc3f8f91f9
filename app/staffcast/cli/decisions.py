"""`staffcast decisions` and `employees`: the decision log, with no service running."""

from typing import Annotated

import typer

from staffcast import load
from staffcast.cli import backup
from staffcast.cli.options import (
    MODELS,
    ModelsOption,
    opened_log,
)
from staffcast.cli.outcomes import outcomes
from staffcast.cli.output import show_json, show_table
from staffcast.errors import InputError
from staffcast.values.wording import count_of

decisions = typer.Typer(no_args_is_help=True, help="Look up, explain and override predictions.")
employees = typer.Typer(no_args_is_help=True, help="Export or erase what is held about a person.")
commands = typer.Typer()
commands.add_typer(decisions, name="decisions")
commands.add_typer(employees, name="employees")
commands.add_typer(outcomes, name="outcomes")
commands.add_typer(backup.commands)

PredictionId = Annotated[str, typer.Argument(metavar="ID", help="A prediction_id.")]
EmployeeArgument = Annotated[
    str, typer.Argument(metavar="ID", help="The employee_id, as it was sent.")
]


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


@decisions.command()
def expire(
    days: Annotated[
        int | None,
        typer.Option(envvar="STAFFCAST_RETENTION_DAYS", metavar="N", help="The retention period."),
    ] = None,
) -> None:
    """Erase what has outlived the retention period, as a running service does by itself."""
    from staffcast.ledger import retention

    if days is None:
        raise InputError("Give the retention period, with --days N or STAFFCAST_RETENTION_DAYS.")
    with opened_log() as engine:
        expired = retention.expire(engine, days)
    typer.echo(f"Erased {count_of(expired, 'decision')} older than {count_of(days, 'day')}.")


@employees.command()
def export(employee_id: EmployeeArgument, models: ModelsOption = MODELS) -> None:
    """Print everything held about one person, as JSON."""
    from staffcast.bundle.store import ModelStore
    from staffcast.decisions.people import export_employee

    with opened_log() as engine:
        show_json(export_employee(engine, ModelStore(models), employee_id))


@employees.command()
def erase(employee_id: EmployeeArgument, models: ModelsOption = MODELS) -> None:
    """Erase one person's decisions and all else about them for good, and print the receipt."""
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
