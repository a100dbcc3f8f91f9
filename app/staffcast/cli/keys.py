"""`staffcast keys`: who may call the service, and for what."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from staffcast.cli.options import JsonOption

if TYPE_CHECKING:
    from sqlalchemy import Engine

keys = typer.Typer(no_args_is_help=True, help="Create, list and revoke API keys.")
commands = typer.Typer()
commands.add_typer(keys, name="keys")

Name = Annotated[str, typer.Argument(metavar="NAME", help="Shown in the decision log.")]


@contextmanager
def opened_log(*, create: bool = False) -> Iterator["Engine"]:
    """Refuses a missing file, or a command run in the wrong folder would find nobody to erase."""
    from staffcast.ledger.database import default_url, open_database

    engine = open_database(default_url(), create=create)
    try:
        yield engine
    finally:
        engine.dispose()


def show_json(content: object) -> None:
    import orjson

    typer.echo(orjson.dumps(content, option=orjson.OPT_INDENT_2))


def show_table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    cells = [["-" if cell is None else str(cell) for cell in row] for row in (headers, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        typer.echo("  ".join(map(str.ljust, row, widths)).rstrip())


@keys.command()
def create(
    name: Name,
    scope: Annotated[
        list[str],
        typer.Option(metavar="SCOPE", help="score, forecast, audit or admin. Repeat for several."),
    ],
) -> None:
    """Create a key and print it, once."""
    from staffcast.ledger.keys import KeyStore

    scopes = [word for each in scope for word in each.replace(",", " ").split()]
    with opened_log(create=True) as engine:
        typer.echo(KeyStore(engine).create(name, scopes))
    typer.echo(f"Store this key now: only its hash is kept, in {engine.url.database}.", err=True)


@keys.command("list")
def list_keys(as_json: JsonOption = False) -> None:
    """Show each key's name, scopes and state."""
    from staffcast.ledger.keys import Key, KeyStore

    with opened_log(create=True) as engine:
        found = KeyStore(engine).all()
    if as_json:
        show_json([key._asdict() for key in found])
    else:
        rows = [(key.name, ",".join(key.scopes), key.created, key.revoked) for key in found]
        show_table(Key._fields, rows)


@keys.command()
def revoke(name: Name) -> None:
    """Stop a key from working. A running service follows within seconds."""
    from staffcast.ledger.keys import KeyStore

    with opened_log() as engine:
        KeyStore(engine).revoke(name)
    typer.echo(f"Revoked {name}.")
