"""The command line. Commands import what they need when they run, so that --help is instant."""

import sys
import traceback

import typer

from staffcast.cli import (
    audit,
    check,
    decisions,
    drift,
    forecast,
    keys,
    models,
    sample,
    score,
    serve,
    train,
)
from staffcast.errors import StaffcastError

app = typer.Typer(
    help="Train performance and attrition models on your own HR data, and serve them.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they would print local variables, employee data among them
)
for module in (serve, sample, check, train, score, forecast, drift, audit, models, keys, decisions):
    app.add_typer(module.commands)


def main() -> None:
    try:
        app()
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
