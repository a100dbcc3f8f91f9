"""`staffcast models compare`"""

from typing import TYPE_CHECKING, Annotated

import typer

from staffcast import load
from staffcast.cli.intake_options import HorizonOption, months_of, with_intake_options
from staffcast.cli.options import MODELS, FileArgument, JsonOption, ModelsOption, TaskArgument
from staffcast.cli.outcome_options import with_outcome_options
from staffcast.cli.output import show_json, show_table, show_warnings
from staffcast.errors import InputError

if TYPE_CHECKING:
    from staffcast.analysis.comparison.differences import Difference
    from staffcast.analysis.comparison.results import BandMoves, Comparison, Contest
    from staffcast.analysis.subjects.choosing import OutcomeOptions
    from staffcast.intake.options import IntakeOptions

VersionArgument = Annotated[int, typer.Argument(metavar="VERSION")]


@with_intake_options
@with_outcome_options
def compare(
    task: TaskArgument,
    first: VersionArgument,
    second: VersionArgument,
    file: FileArgument,
    outcomes: "OutcomeOptions",
    options: "IntakeOptions",
    horizon: HorizonOption = None,
    models: ModelsOption = MODELS,
    as_json: JsonOption = False,
) -> None:
    """Score the same people with two versions, and say which did better on what followed."""
    from staffcast.analysis.comparison.versions import compare

    if first == second:
        raise InputError("Name two different versions. `staffcast models list` shows them.")
    pair = load(task, models, version=first), load(task, models, version=second)
    newer = pair[1] if second > first else pair[0]
    table = newer.intake.read(file, options)
    result = compare(pair, table, options, outcomes, months_of(horizon))
    if as_json:
        show_json(result.model_dump())
    else:
        _show(result)


def _show(result: "Comparison") -> None:
    typer.echo(result.conclusion)
    for note in result.notes:
        typer.echo(note)
    show_warnings(result.warnings)
    names = [f"Version {version}" for version in result.versions]
    if contest := result.outcomes:
        _show_contest(names, contest)
        _show_moves(names, "Of those people", contest.bands)
    staff = result.current_staff
    if staff and (contest is None or staff != contest.bands):
        _show_moves(names, f"Of those employed on {staff.day}", staff)


def _show_contest(names: list[str], contest: "Contest") -> None:
    rows = [["ROC AUC (higher is better)", *_cells(contest.roc_auc)]]
    if contest.brier:
        rows.append(["Brier score (lower is better)", *_cells(contest.brier)])
    predicted = [f"{each:,.0f}" for each in contest.predicted]
    rows.append([f"Predicted (actual: {contest.actual:,})", *predicted, "", ""])
    typer.echo()
    show_table([f"On {contest.people:,} people", *names, "Difference", "95% interval"], rows)


def _cells(figures: "Difference") -> list[str]:
    interval = "{:+.4f} to {:+.4f}".format(*figures.interval)
    return [f"{figures.first:.4f}", f"{figures.second:.4f}", f"{figures.difference:+.4f}", interval]


def _show_moves(names: list[str], who: str, moves: "BandMoves") -> None:
    typer.echo(f"\n{who}, {moves.changed:,} of {moves.people:,} would change band.")
    headers = ["", *(f"{names[1]}: {band}" for band in moves.counts)]
    rows = [
        [f"{names[0]}: {band}", *(f"{people:,}" for people in row.values())]
        for band, row in moves.counts.items()
    ]
    show_table(headers, rows)
