"""`staffcast sample`: synthetic tables to try things on."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from staffcast.errors import InputError

commands = typer.Typer()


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
        *(
            (task, "", make, f"--target {name}")
            for task, (make, name) in synthetic.LABELLED.items()
        ),
        ("attrition", "-dates", synthetic.dated_table, dates),
    ]
    paths = [folder / f"synthetic-{task}{suffix}.csv" for task, suffix, _, _ in samples]
    contents = [make(rows, seed).write_csv().encode() for _, _, make, _ in samples]
    for path, content in zip(paths, contents, strict=True):
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} already exists. Choose another folder, or remove the file.")
    folder.mkdir(parents=True, exist_ok=True)
    typer.echo(f"Writing {len(paths)} tables of {rows:,} synthetic people. To train on them:\n")
    for path, content, (task, _, _, options) in zip(paths, contents, samples, strict=True):
        path.write_bytes(content)
        typer.echo(f"  staffcast train {task} {shlex.quote(str(path))} {options}")
