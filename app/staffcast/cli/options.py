"""Arguments and options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from staffcast.errors import StaffcastError
from staffcast.tasks import Device, Task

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
SheetOption = Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@contextmanager
def needing_train_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise StaffcastError(
            f'This command needs {error.name}. In a clone, run `pip install ".[train]"`.'
        ) from None
