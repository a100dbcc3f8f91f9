"""`staffcast check`: how each column of a table would be used."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from staffcast.cli.data_options import with_data_options
from staffcast.cli.options import FileArgument, JsonOption, SheetOption, TaskArgument
from staffcast.cli.output import show_json, show_warnings
from staffcast.tasks import Recipe
from staffcast.values.wording import printable

if TYPE_CHECKING:
    from staffcast_training.columns.check import DataCheck
    from staffcast_training.columns.options import DataOptions

commands = typer.Typer()

_STYLES = {"input": "green", "target": "bold", "audit": "cyan", "dropped": "yellow"}


@commands.command()
@with_data_options
def check(
    task: TaskArgument,
    file: FileArgument,
    options: "DataOptions",
    sheet: SheetOption = None,
    recipe: Annotated[Recipe, typer.Option(help="The recipe to check for.")] = "default",
    as_json: JsonOption = False,
) -> None:
    """Say how each column of a table would be used in training, and why."""
    from staffcast.tables.reader import read_table
    from staffcast_training.prepare import prepare

    with showing_failed_check(as_json=as_json):
        table = read_table(file, sheet=sheet, encoding=options.encoding, blanks=options.blanks)
        dataset = prepare(task, table, options, recipe)
    show_check(dataset.check, as_json=as_json)


@contextmanager
def showing_failed_check(*, as_json: bool = False) -> Iterator[None]:
    """Show what the check had learned before it refused the table."""
    from staffcast_training.columns.check import CheckError

    try:
        yield
    except CheckError as error:
        show_check(error.check, as_json=as_json)
        raise


def show_check(check: "DataCheck", *, as_json: bool = False) -> None:
    if as_json:
        columns = [column._asdict() for column in check.columns]
        show_json({"rows": check.rows, "rows_used": check.rows_used, "columns": columns})
    else:
        _print_tables(check)
    show_warnings(check.warnings, on_stderr=as_json)


def _print_tables(check: "DataCheck") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 160  # a log is searched line by line
    name, reason = Column("Column", overflow="fold"), Column("Reason", overflow="fold")
    columns = Table(name, "Use", reason, box=box.SIMPLE_HEAD)
    for header, use, why in check.columns:
        columns.add_row(printable(header), use, printable(why), style=_STYLES.get(use))
    steps = Table("Step", Column("Rows", justify="right"), box=box.SIMPLE_HEAD)
    for description, rows in check.steps:
        steps.add_row(printable(description), f"{rows:,}")
    if check.columns:
        console.print(columns)
    console.print(steps)
    for note in check.notes:
        typer.echo(note)
    if any(column.use in ("dropped", "audit") for column in check.columns):
        typer.echo("To use a column that was left out, pass --allow COL.")
