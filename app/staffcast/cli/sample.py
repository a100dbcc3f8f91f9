"""`staffcast sample`: synthetic tables to try things on."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from staffcast.errors import InputError

if TYPE_CHECKING:
    import polars as pl

commands = typer.Typer()

_MOST_POSTS = 100_000  # each has some forty rows of history


class _Sample(NamedTuple):
    tables: "dict[Path, pl.DataFrame]"
    arguments: list[str]  # of `staffcast train`


@commands.command()
def sample(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the tables.")],
    rows: Annotated[int, typer.Option(min=100, max=1_000_000, help="People in each table.")] = 4000,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same tables.")] = 0,
) -> None:
    """Write tables of a synthetic workforce to try training on."""
    from staffcast_training.synthetic_hr.system import LATER_EXPORT

    samples = [*_single_tables(folder, rows, seed), _hr_system(folder, rows, seed)]
    contents = {
        p: table.write_csv().encode() for each in samples for p, table in each.tables.items()
    }
    for path, content in contents.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} already exists. Choose another folder, or remove the file.")
    typer.echo(f"Writing {len(contents)} tables of synthetic people. To train on them:\n")
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    for each in samples:
        typer.echo(f"  {shlex.join(['staffcast', 'train', *each.arguments])}")
    typer.echo(f"\n{folder / str(LATER_EXPORT)} holds a later export of the last set.")


def _single_tables(folder: Path, rows: int, seed: int) -> list[_Sample]:
    from staffcast_training import synthetic

    samples = []
    for task, (make, target) in synthetic.LABELLED.items():
        path = folder / f"synthetic-{task}.csv"
        samples.append(_Sample({path: make(rows, seed)}, [task, str(path), "--target", target]))
    path = folder / "synthetic-attrition-dates.csv"
    dates = ["--hired", "hire_date", "--exited", "exit_date", "--as-of", str(synthetic.EXPORT_DATE)]
    dated = _Sample({path: synthetic.dated_table(rows, seed)}, ["attrition", str(path), *dates])
    return [*samples, dated]


def _hr_system(folder: Path, rows: int, seed: int) -> _Sample:
    from staffcast_training.synthetic_hr import system

    hr = system.HrSystem(min(rows // 2, _MOST_POSTS), seed)  # half of a roster has left
    tables = {
        folder / str(day) / f"{name}.csv": table
        for day in (system.FIRST_EXPORT, system.LATER_EXPORT)
        for name, table in hr.export(day).items()
    }
    first = folder / str(system.FIRST_EXPORT)
    arguments = ["attrition", str(first / "roster.csv"), *system.TRAINING_OPTIONS]
    for name in system.HISTORY_TABLES:
        arguments += ["--history", str(first / f"{name}.csv")]
    return _Sample(tables, arguments)
