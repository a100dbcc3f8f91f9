"""`staffcast decisions`: the decision log, with no service running."""

from typing import Annotated

import typer

from staffcast import load
from staffcast.cli.options import MODELS, ModelsOption, opened_log
from staffcast.cli.output import show_json
from staffcast.errors import InputError
from staffcast.values.wording import count_of

decisions = typer.Typer(no_args_is_help=True, help="Look up, explain and override predictions.")
commands = typer.Typer()
commands.add_typer(decisions, name="decisions")

PredictionId = Annotated[str, typer.Argument(metavar="ID", help="A prediction_id.")]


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
