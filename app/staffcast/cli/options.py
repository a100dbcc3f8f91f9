"""Arguments, options and set-up that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from staffcast.errors import StaffcastError
from staffcast.tasks import Device, Task

if TYPE_CHECKING:
    from sqlalchemy import Engine

MODELS = Path("models")

TaskArgument = Annotated[Task, typer.Argument(metavar="TASK", help="performance or attrition.")]
FileArgument = Annotated[
    Path, typer.Argument(metavar="FILE", help="A CSV, Excel, Parquet or JSON Lines file.")
]
ModelsOption = Annotated[
    Path, typer.Option(envvar="STAFFCAST_MODELS", metavar="DIR", help="The models folder.")
]
VersionOption = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="A model version other than the live one.")
]
DeviceOption = Annotated[
    Device, typer.Option(envvar="STAFFCAST_DEVICE", help="Where models run. cuda insists on a GPU.")
]
AsOfOption = Annotated[
    datetime | None,
    typer.Option(
        formats=["%Y-%m-%d"], metavar="DATE", help="The day asked about. [default: today]"
    ),
]
SheetOption = Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet.")]
EncodingOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="For text that is not Unicode or Western, such as cp1251."),
]
BlankOption = Annotated[
    list[str] | None,
    typer.Option("--blank", metavar="WORD", help="A word that means an empty cell. Repeatable."),
]
HistoryOption = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="A dated table about the same people. Repeatable."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def day_or_today(as_of: datetime | None) -> date:
    return as_of.date() if as_of else date.today()


@contextmanager
def opened_log(*, create: bool = False) -> Iterator["Engine"]:
    """Refuses a missing file, or a command run in the wrong folder would find nobody to erase."""
    from staffcast.ledger.database import default_url, open_database

    engine = open_database(default_url(), create=create)
    try:
        yield engine
    finally:
        engine.dispose()


@contextmanager
def needing_train_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise StaffcastError(
            f'This command needs {error.name}. In a clone, run `pip install ".[train]"`.'
        ) from None
