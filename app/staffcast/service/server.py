"""Running the service, in one process or several."""

import os
import socket
import tempfile
from pathlib import Path

from staffcast.bundle.store import demo_store
from staffcast.errors import StaffcastError
from staffcast.service.settings import Settings, read_settings
from staffcast.service.supervisor import supervise


def serve(settings: Settings, *, demo: bool = False) -> None:
    def announce(models: str) -> None:
        address = f"http://{settings.host}:{settings.port}"
        print(f"{models}\nServing at {address}, with the API at /docs.", flush=True)

    with _listen(settings.host, settings.port) as listener:
        if settings.worker_count > 1:
            supervise(settings, listener, announce)
            return
        from staffcast.service.worker import Worker  # a supervisor needs none of its libraries

        worker = Worker(settings, demo=demo)
        announce(worker.describe_models())
        worker.run(listener)


def serve_demo(host: str, port: int | None) -> None:
    with tempfile.TemporaryDirectory(prefix="staffcast-demo-") as folder:
        throwaway = f"sqlite:///{Path(folder) / 'demo.db'}"
        settings = read_settings(
            models=demo_store().root, database_url=throwaway, host=host, port=port, workers=1
        )
        serve(settings, demo=True)


def _listen(host: str, port: int) -> socket.socket:
    """Bound, so that a busy port is named at once. It accepts callers when a worker is ready."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    if os.name == "posix":  # on Windows this would let two services share the port
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        listener.bind((host, port))
    except OSError as error:
        listener.close()
        raise StaffcastError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from None
    return listener
