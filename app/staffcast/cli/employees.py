"""`staffcast employees`: one person's rights over the decision log."""

from typing import Annotated

import typer

from staffcast.cli.options import (
    MODELS,
    ModelsOption,
    opened_log,
)
from staffcast.cli.output import show_json, show_table

employees = typer.Typer(no_args_is_help=True, help="Export or erase what is held about a person.")
commands = typer.Typer()
commands.add_typer(employees, name="employees")

EmployeeArgument = Annotated[
    str, typer.Argument(metavar="ID", help="The employee_id, as it was sent.")
]


@employees.command()
def export(employee_id: EmployeeArgument, models: ModelsOption = MODELS) -> None:
    """Print everything held about one person, as JSON."""
    from staffcast.bundle.store import ModelStore
    from staffcast.decisions.people import export_employee

    with opened_log() as engine:
        show_json(export_employee(engine, ModelStore(models), employee_id))


@employees.command()
def erase(employee_id: EmployeeArgument, models: ModelsOption = MODELS) -> None:
    """Erase one person's decisions and all else about them for good, and print the receipt."""
    from staffcast.bundle.store import ModelStore
    from staffcast.decisions.people import erase_employee
    from staffcast.ledger.keys import COMMAND_LINE

    with opened_log() as engine:
        show_json(erase_employee(engine, ModelStore(models), employee_id, COMMAND_LINE))


@employees.command()
def receipts() -> None:
    """List past erasures."""
    from staffcast.ledger.people import Receipt, list_receipts

    with opened_log() as engine:
        show_table(Receipt._fields, list_receipts(engine))
