"""`staffcast run`: the month's scores, workbooks and summary."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from staffcast import load
from staffcast.cli.intake_options import HorizonOption, months_of, with_intake_options
from staffcast.cli.options import (
    MODELS,
    DeviceOption,
    FileArgument,
    JsonOption,
    ModelsOption,
    TaskArgument,
    VersionOption,
    opened_log,
)
from staffcast.cli.output import show_json, show_warnings
from staffcast.values.wording import count_of

if TYPE_CHECKING:
    from staffcast.decisions.runs.summary import Summary
    from staffcast.intake.options import IntakeOptions

commands = typer.Typer()

Out = Annotated[Path, typer.Option(metavar="DIR", help="For the workbooks and summary.html.")]
By = Annotated[
    str | None,
    typer.Option(metavar="COL", help="A workbook for each value. It may be a history table's."),
]
Keep = Annotated[
    list[str] | None,
    typer.Option(metavar="COL", help="A column to copy beside the names. Repeatable."),
]
GroupBy = Annotated[
    list[str] | None,
    typer.Option(metavar="COL", help="Group the summary's figures by this, in place of --by."),
]
ReasonCount = Annotated[int, typer.Option(min=0, metavar="N", help="Reasons for each person.")]
RetentionDays = Annotated[
    int | None,
    typer.Option(
        min=1, envvar="STAFFCAST_RETENTION_DAYS", metavar="N", help="First erase what is older."
    ),
]


@commands.command()
@with_intake_options
def run(
    task: TaskArgument,
    file: FileArgument,
    out: Out,
    options: "IntakeOptions",
    by: By = None,
    keep: Keep = None,
    group_by: GroupBy = None,
    reasons: ReasonCount = 3,
    horizon: HorizonOption = None,
    models: ModelsOption = MODELS,
    version: VersionOption = None,
    device: DeviceOption = "auto",
    retention_days: RetentionDays = None,
    as_json: JsonOption = False,
) -> None:
    """Run the month: log everyone's score, and write workbooks and a summary."""
    from staffcast.bundle.store import ModelStore
    from staffcast.decisions.runs.monthly import run_month
    from staffcast.decisions.runs.request import RunRequest
    from staffcast.ledger import retention

    request = RunRequest(
        file=file,
        options=options,
        out=out,
        by=by,
        keep=keep or (),
        group_by=group_by or (),
        months=months_of(horizon),
        reasons=reasons,
    )
    trained = load(task, models, version=version, device=device)
    with opened_log(create=True) as engine:
        retention.expire(engine, retention_days)
        summary = run_month(engine, ModelStore(models), trained, request)
    if as_json:
        show_json(summary.model_dump(mode="json"))
    else:
        _show(summary, out)


def _show(summary: "Summary", out: Path) -> None:
    totals = summary.totals
    people = count_of(totals.people, "person", "people")
    typer.echo(f"Scored {people} on {totals.as_of} with {summary.task} version {totals.version}.")
    for line in summary.skipped.model_copy(update={"about_the_rest": ()}).warnings():
        typer.echo(line)
    if summary.is_repeat:
        typer.echo("This run was in the log already, so no decision was logged again.")
    else:
        typer.echo(f"Logged {count_of(totals.people, 'decision')}.")
    if summary.new_exits:
        typer.echo(f"Took {count_of(summary.new_exits, 'exit')} as outcomes of earlier decisions.")
    if totals.newly_high is not None:
        typer.echo(f"Newly high since {summary.trend[-2].as_of}: {totals.newly_high:,}.")
    if forecast := summary.forecast:
        expected, (fewest, most) = forecast.overall.expected_leavers, forecast.overall.interval
        by_when = f" in {forecast.horizon}" if totals.horizon_months else ""
        typer.echo(f"Expected leavers{by_when}: {expected:,.0f} (likely {fewest:,} to {most:,}).")
    typer.echo(f"Drift: {summary.drift.status}.")
    typer.echo(f"Wrote {count_of(summary.workbooks, 'workbook')} and summary.html to {out}.")
    advice = summary.recommendation
    typer.echo(f"\n{advice.headline}. {' '.join(advice.reasons)}")
    show_warnings(summary.warnings, on_stderr=True)
