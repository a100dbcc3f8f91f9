"""`staffcast backup` and `restore`: the decision log and the keys."""

from pathlib import Path
from typing import Annotated

import typer

from staffcast.cli.options import opened_log
from staffcast.cli.output import show_warnings
from staffcast.values.wording import count_of

commands = typer.Typer()

BackupFile = Annotated[Path, typer.Argument(metavar="FILE", help="The backup.")]


@commands.command()
def backup(file: BackupFile) -> None:
    """Write the decision log and the keys to one verified file. Safe while serving."""
    from staffcast.ledger.backup import back_up

    with opened_log() as engine:
        saved = back_up(engine, file)
    typer.echo(f"Backed up {_held(saved.decisions, saved.keys)} to {file}, and verified it.")


@commands.command()
def restore(
    file: BackupFile,
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop whatever the log holds and the backup does not.")
    ] = False,
) -> None:
    """Verify a backup and make it the decision log, on SQLite or PostgreSQL."""
    from staffcast.ledger import restore
    from staffcast.ledger.database import default_url

    done = restore.restore(default_url(), file, replace=replace)
    typer.echo(f"Restored {_held(done.decisions, done.keys)} from {file}.")
    if done.damaged_log:
        typer.echo(
            f"The damaged log is now {done.damaged_log}. Its later decisions could not be "
            "counted. No erasure reaches it, so delete it once you are done with it."
        )
    elif replace:
        dropped = _held(done.dropped_decisions, done.dropped_keys)
        typer.echo(f"Dropped {dropped} that the backup does not hold.")
    if done.erased_again or done.revoked_again:
        erasures = count_of(done.erased_again, "erasure")
        typer.echo(f"Carried over {erasures} and {count_of(done.revoked_again, 'revoked key')}.")
    if not done.replaced_later_state:
        warning = (
            "No later state of this log was here to say what has changed since the backup, so "
            "erasures and key revocations since then may be undone. Repeat them."
        )
        show_warnings([warning])


def _held(decisions: int, keys: int) -> str:
    return f"{count_of(decisions, 'decision')} and {count_of(keys, 'key')}"
