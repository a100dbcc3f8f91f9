"""The command line. Commands import what they need when they run, so that --help is instant."""

import io
import signal
import sys
import traceback

import typer

from staffcast.cli import (
    audit,
    backup,
    check,
    decisions,
    drift,
    employees,
    forecast,
    inputs,
    keys,
    models,
    outcomes,
    run,
    sample,
    score,
    serve,
    train,
)
from staffcast.cli.option_groups import RefusingRepeats
from staffcast.errors import StaffcastError

app = typer.Typer(
    cls=RefusingRepeats,
    help="Train performance and attrition models on your own HR data, and serve them.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they would print local variables, employee data among them
)
for module in (
    serve,
    sample,
    check,
    train,
    score,
    run,
    inputs,
    forecast,
    drift,
    audit,
    models,
    keys,
    decisions,
    employees,
    outcomes,
    backup,
):
    app.add_typer(module.commands)


class _Terminated(BaseException):
    """`kill` or `docker stop`, raised so that an unfinished result is cleared away."""


def _terminate(number: int, frame: object) -> None:
    raise _Terminated


def _print_any_letter() -> None:
    """Windows gives redirected output a code page, which lacks most of the world's letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def main() -> None:
    _print_any_letter()
    signal.signal(signal.SIGTERM, _terminate)
    try:
        app()
    except _Terminated:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)
    except StaffcastError as error:
        sys.exit(f"staffcast: {error}")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(f"staffcast: {where}{error.strerror or error}")
    except Exception as error:
        # Its text may quote a cell. Its type and place are enough to find it.
        place = traceback.extract_tb(error.__traceback__)[-1]
        sys.exit(
            f"staffcast: unexpected {type(error).__name__} at {place.filename}:{place.lineno}. "
            "This is a fault in Staffcast. Please report it, with the command that you ran."
        )
