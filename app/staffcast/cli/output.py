"""Printing results."""

from collections.abc import Sequence

import typer

from staffcast.values.wording import printable


def show_json(content: object) -> None:
    import orjson

    typer.echo(orjson.dumps(content, option=orjson.OPT_INDENT_2))


def show_table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    cells = [["-" if c is None else printable(str(c)) for c in row] for row in (headers, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        typer.echo("  ".join(map(str.ljust, row, widths)).rstrip())


def show_warnings(warnings: Sequence[str], *, on_stderr: bool = False) -> None:
    for warning in warnings:
        typer.echo(f"Warning: {printable(warning)}", err=on_stderr)
