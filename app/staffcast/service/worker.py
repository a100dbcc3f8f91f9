"""One process of the service, on uvicorn."""

import gc
import socket
import sys
from pathlib import Path

import uvicorn

from staffcast.service import limits
from staffcast.service.app import create_app
from staffcast.service.http.prefix import under_prefix
from staffcast.service.http.protocol import Http1Protocol
from staffcast.service.settings import Settings
from staffcast.service.state import Service
from staffcast.service.telemetry.logs import LOG_CONFIG


class Worker:
    """Building one checks everything that serving needs, and raises what is missing."""

    def __init__(
        self, settings: Settings, *, demo: bool = False, shared: Path | None = None
    ) -> None:
        self._service = Service(settings, demo=demo, shared=shared)
        app = create_app(self._service)
        config = uvicorn.Config(
            under_prefix(app, settings.prefix) if settings.prefix else app,
            log_config=LOG_CONFIG,
            access_log=False,  # its lines hold the path; see logs.AccessLog
            proxy_headers=False,
            server_header=False,
            http=Http1Protocol,
            ws="none",
            timeout_keep_alive=limits.KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=limits.SHUTDOWN_SECONDS,
        )
        self._server = uvicorn.Server(config)

    def describe_models(self) -> str:
        lines = []
        for task, predictor in self._service.models.live.items():
            where = f"{task}: version {predictor.bundle.version} on {predictor.session.placement}."
            lines.append(" ".join([where, *predictor.manifest.warnings]))
        return "\n".join(lines)

    def run(self, listener: socket.socket) -> None:
        # Full collections over what was loaded at start-up are most of the slowest requests.
        gc.freeze()
        gc.set_threshold(50_000, 20, 20)
        # A big batch hands the interpreter back to single requests after 0.5 ms, not 5.
        sys.setswitchinterval(0.0005)
        self._server.run([listener])

    def stop(self) -> None:
        """From any thread. Requests that were accepted get their time to finish."""
        self._server.should_exit = True
