import signal
import sys
from typing import Annotated

import typer

from staffcast.cli.options import MODELS, DeviceOption, ModelsOption

commands = typer.Typer()

Port = Annotated[int | None, typer.Option(min=1, max=65535, metavar="N", help="Default: 8000.")]


@commands.command()
def demo(
    port: Port = None,
    host: Annotated[str, typer.Option(help="Change it only inside a container.")] = "127.0.0.1",
) -> None:
    """Serve the demo models, with no key and a throwaway log."""
    from staffcast.service.server import serve_demo

    _exit_cleanly_on_sigterm()
    serve_demo(host, port)


@commands.command()
def serve(
    host: Annotated[str | None, typer.Option(help="Default: 127.0.0.1.")] = None,
    port: Port = None,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Default: one per available CPU.")
    ] = None,
    root_path: Annotated[
        str | None, typer.Option(metavar="PATH", help="A proxy's path prefix, such as /hr.")
    ] = None,
    device: DeviceOption = "auto",
    models: ModelsOption = MODELS,
) -> None:
    """Serve your models over HTTP."""
    from staffcast.service import server
    from staffcast.service.settings import read_settings

    _exit_cleanly_on_sigterm()
    settings = read_settings(
        host=host, port=port, workers=workers, root_path=root_path, device=device, models=models
    )
    server.serve(settings)


def _exit_cleanly_on_sigterm() -> None:
    """uvicorn raises the signal again once it has finished, which would skip the clean-up."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
