"""`staffcast check` and `staffcast sample`."""

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from staffcast.cli.data_options import with_data_options
from staffcast.cli.options import FileArgument, JsonOption, SheetOption, TaskArgument
from staffcast.errors import InputError
from staffcast.tasks import Recipe

if TYPE_CHECKING:
    from staffcast_training.data.check import DataCheck
    from staffcast_training.data.options import DataOptions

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
    from staffcast_training.data.prepare import prepare

    with showing_failed_check(as_json=as_json):
        dataset = prepare(task, read_table(file, sheet=sheet), options, recipe)
    show_check(dataset.check, as_json=as_json)


@commands.command()
def sample(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the tables.")],
    rows: Annotated[int, typer.Option(min=100, max=1_000_000, help="People in each table.")] = 4000,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same tables.")] = 0,
) -> None:
    """Write tables of a synthetic workforce to try training on."""
    from staffcast_training import synthetic

    dates = f"--hired hire_date --exited exit_date --as-of {synthetic.EXPORT_DATE}"
    samples = [
        (
            "performance",
            "",
            synthetic.performance_table,
            f"--target {synthetic.PERFORMANCE_TARGET}",
        ),
        ("attrition", "", synthetic.attrition_table, f"--target {synthetic.ATTRITION_TARGET}"),
        ("attrition", "-dates", synthetic.dated_table, dates),
    ]
    paths = [folder / f"synthetic-{task}{suffix}.csv" for task, suffix, _, _ in samples]
    if taken := [path for path in paths if path.exists()]:
        raise InputError(f"{taken[0]} already exists. Choose another folder, or remove the file.")
    folder.mkdir(parents=True, exist_ok=True)
    typer.echo(f"Writing {len(paths)} tables of {rows:,} synthetic people. To train on them:\n")
    for path, (task, _, make, options) in zip(paths, samples, strict=True):
        with path.open("xb") as stream:
            make(rows, seed).write_csv(stream)
        typer.echo(f"  staffcast train {task} {shlex.quote(str(path))} {options}")


@contextmanager
def showing_failed_check(*, as_json: bool = False) -> Iterator[None]:
    """Show what the check had learned before it refused the table."""
    from staffcast_training.data.check import CheckError

    try:
        yield
    except CheckError as error:
        show_check(error.check, as_json=as_json)
        raise


def show_check(check: "DataCheck", *, as_json: bool = False) -> None:
    if as_json:
        columns = [column._asdict() for column in check.columns]
        typer.echo(json.dumps({"rows": check.rows, "columns": columns}, indent=2))
    else:
        _print_tables(check)
    for warning in check.warnings:
        typer.echo(f"Warning: {_printable(warning)}", err=as_json)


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
        columns.add_row(_printable(header), use, _printable(why), style=_STYLES.get(use))
    steps = Table("Step", Column("Rows", justify="right"), box=box.SIMPLE_HEAD)
    for description, rows in check.steps:
        steps.add_row(_printable(description), f"{rows:,}")
    console.print(*[columns] * bool(check.columns), steps)
    for note in check.notes:
        typer.echo(note)
    if any(column.use in ("dropped", "audit") for column in check.columns):
        typer.echo("To use a column that was left out, pass --allow COL.")


def _printable(text: str) -> str:
    """A header may hold line breaks, or codes that a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
