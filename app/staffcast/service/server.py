"""Running the service on uvicorn, in one process or several."""

import gc
import os
import socket
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import uvicorn
from uvicorn.config import STARTUP_FAILURE

from staffcast.bundle.store import demo_store
from staffcast.errors import StaffcastError
from staffcast.service.settings import PREFIX, Settings, read_settings
from staffcast.service.state import Service
from staffcast.service.telemetry.logs import LOG_CONFIG, logger
from staffcast.service.telemetry.metrics import SHARED_FOLDER_VARIABLE

if TYPE_CHECKING:
    from staffcast.service.http.gate import Gate

# Longer than proxies keep an idle connection, or they reuse one that is closing and answer 502.
KEEP_ALIVE_SECONDS = 75
SHUTDOWN_SECONDS = 60


def serve(settings: Settings) -> None:
    # Built here even for several workers, so that a failure is one plain message.
    service = Service(settings)
    if settings.workers == 1:
        _run(service, _tuned_app(service))
        return
    service.engine.dispose()
    with tempfile.TemporaryDirectory(prefix="staffcast-metrics-") as folder:
        os.environ[SHARED_FOLDER_VARIABLE] = folder
        os.environ[f"{PREFIX}MODELS"] = str(settings.models)
        os.environ[f"{PREFIX}DEVICE"] = settings.device
        _run(service, f"{__name__}:worker_app", factory=True, workers=settings.workers)


def serve_demo(host: str, port: int | None) -> None:
    with tempfile.TemporaryDirectory(prefix="staffcast-demo-") as folder:
        throwaway = f"sqlite:///{Path(folder) / 'demo.db'}"
        settings = read_settings(
            models=demo_store().root, database_url=throwaway, host=host, port=port, workers=1
        )
        service = Service(settings, demo=True)
        _run(service, _tuned_app(service))


def worker_app() -> "Gate":
    """Sessions and connections don't survive a fork, so each worker opens its own."""
    try:
        return _tuned_app(Service(read_settings()))
    except StaffcastError as error:
        logger.error("%s", error)
        sys.exit(STARTUP_FAILURE)


def _tuned_app(service: Service) -> "Gate":
    from staffcast.service.app import create_app  # a supervisor has no need of the routes

    app = create_app(service)
    # Full collections over what was loaded at start-up are most of the slowest requests.
    gc.freeze()
    gc.set_threshold(50_000, 20, 20)
    # A big batch hands the interpreter back to single requests after 0.5 ms, not 5.
    sys.setswitchinterval(0.0005)
    return app


def _run(service: Service, app: "Gate | str", **options: Any) -> None:
    host, port = service.settings.host, service.settings.port
    _check_address(host, port)
    for task, predictor in service.models.live.items():
        version, provider = predictor.bundle.version, predictor.session.provider
        print(f"{task}: version {version} on {provider}.", *predictor.manifest.warnings)
    print(f"Serving at http://{host}:{port}, with the API at /docs.", flush=True)
    uvicorn.run(
        app,
        host=host,
        port=port,
        log_config=LOG_CONFIG,
        access_log=False,  # its lines hold the path; see logs.AccessLog
        proxy_headers=False,
        server_header=False,
        http="httptools",
        ws="none",
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        timeout_worker_healthcheck=30,
        **options,
    )


def _check_address(host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise StaffcastError(
            f"Cannot listen on {host}:{port}: {cause}. Choose another --host or --port."
        ) from None
