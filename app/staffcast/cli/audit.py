"""`staffcast audit`"""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from staffcast import load
from staffcast.cli.intake_options import HorizonOption, months_of, with_intake_options
from staffcast.cli.options import (
    MODELS,
    FileArgument,
    JsonOption,
    ModelsOption,
    TaskArgument,
    VersionOption,
)
from staffcast.cli.outcome_options import with_outcome_options
from staffcast.cli.output import show_json
from staffcast.values.wording import printable

if TYPE_CHECKING:
    from rich.table import Table

    from staffcast.analysis.bias.audit import Audit
    from staffcast.analysis.bias.tables import BiasTable
    from staffcast.analysis.subjects.choosing import OutcomeOptions
    from staffcast.intake.options import IntakeOptions

commands = typer.Typer()

_STYLES = {"below four fifths": "red", "below, perhaps by luck": "yellow"}


@commands.command()
@with_intake_options
@with_outcome_options
def audit(
    task: TaskArgument,
    file: FileArgument,
    options: "IntakeOptions",
    group: Annotated[
        list[str], typer.Option(metavar="COL", help="A column such as sex or age. Repeatable.")
    ],
    outcomes: "OutcomeOptions",
    horizon: HorizonOption = None,
    favourable: Annotated[
        Literal["high", "low"] | None,
        typer.Option(
            help="The scores that help a person. [default: high performance, low attrition]"
        ),
    ] = None,
    version: VersionOption = None,
    models: ModelsOption = MODELS,
    as_json: JsonOption = False,
) -> None:
    """Compare how a model scores groups of people, by the four-fifths rule."""
    from staffcast.analysis.bias.audit import audit_people
    from staffcast.analysis.subjects.choosing import choose_subjects

    trained, months = load(task, models, version=version), months_of(horizon)
    options = replace(options, columns=group)
    table = trained.intake.read(file, options)
    subjects = choose_subjects(trained.at_horizon(months, options.day), table, options, outcomes)
    predictor = trained.at_horizon(months, subjects.roster.day)
    result = audit_people(predictor, subjects, group, favourable)
    if as_json:
        show_json(asdict(result))
    else:
        _show(result)


def _show(result: "Audit") -> None:
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    for warning in result.warnings:
        console.print(printable(warning), style="bold")
    console.print(f"Version {result.version} of the {result.task} model, on {result.rows:,} rows.")
    for note in result.notes:
        console.print(printable(note))
    console.print(result.rules)
    for table in result.tables:
        console.print(
            f"\n{printable(table.by)} ({table.unknown:,} unknown or withheld)", style="bold"
        )
        console.print(_rates(table))
        if any(group.errors for group in table.groups):
            console.print("", _errors(table))
    console.print("\nInputs that stand in for a group", style="bold")
    for proxy in result.proxies:
        console.print(printable(str(proxy)))
    if not result.proxies:
        console.print("None does so alone. Several together still might.")
    console.print(f"\n{result.conclusion.headline}.", style="bold")
    console.print(printable(result.conclusion.detail))


def _rates(table: "BiasTable") -> "Table":
    from staffcast.analysis.bias.tables import format_rate, format_ratio

    shown = _table("Count", "Selection\nrate", "Impact\nratio", "Scoring\nrate", "Impact\nratio")
    shown.add_column("Finding", no_wrap=True)
    for group in table.groups:
        shown.add_row(
            printable(group.group),
            f"{group.count:,}",
            format_rate(group.selection.rate),
            format_ratio(group.selection.impact_ratio),
            format_rate(group.scoring.rate),
            format_ratio(group.scoring.impact_ratio),
            group.finding,
            style=_STYLES.get(group.finding),
        )
    return shown


def _errors(table: "BiasTable") -> "Table":
    from staffcast.analysis.bias.tables import format_rate

    shown = _table("Outcomes", "False\npositives", "False\nnegatives", "Predicted", "Actual")
    for group in table.groups:
        if group.errors:
            outcomes, *rates = asdict(group.errors).values()
            shown.add_row(printable(group.group), f"{outcomes:,}", *map(format_rate, rates))
    return shown


def _table(*figures: str) -> "Table":
    from rich.table import Column, Table

    columns = [Column(title, justify="right", no_wrap=True) for title in figures]
    return Table(Column("Group", overflow="fold"), *columns, box=None, pad_edge=False)
