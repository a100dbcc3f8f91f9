"""`staffcast keys`: who may call the service, and for what."""

from typing import Annotated

import typer

from staffcast.cli.options import JsonOption, opened_log
from staffcast.cli.output import show_json, show_table
from staffcast.errors import NotFoundError

keys = typer.Typer(no_args_is_help=True, help="Create, list and revoke API keys.")
commands = typer.Typer()
commands.add_typer(keys, name="keys")

Name = Annotated[str, typer.Argument(metavar="NAME", help="Shown in the decision log.")]


@keys.command()
def create(
    name: Name,
    scope: Annotated[
        list[str],
        typer.Option(metavar="SCOPE", help="score, forecast, audit, admin or metrics. Repeatable."),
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

    try:
        with opened_log() as engine:
            found = KeyStore(engine).all()
    except NotFoundError as no_log:
        typer.echo(no_log, err=True)
        found = []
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
