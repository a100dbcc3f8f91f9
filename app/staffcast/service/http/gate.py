"""The outermost layer: a request id going in, and metrics, a log line and a span coming out."""

import re
from asyncio import CancelledError
from collections.abc import Awaitable, Callable, Mapping
from http import HTTPMethod
from random import getrandbits
from time import perf_counter, time

from fastapi import Request, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from staffcast.errors import UnavailableError
from staffcast.service.http.problems import answer_failure
from staffcast.service.state import Service
from staffcast.service.telemetry.logs import Exchange

Shortcut = Callable[[Request], Awaitable[Response]]

# A proxy's own id is kept. Free text is not, since it goes into the process log.
_REQUEST_ID = re.compile(rb"[0-9a-fA-F-]{32,36}")
_METHODS = frozenset(HTTPMethod)
_STOPPING = "The service is stopping. Retry shortly."


class Gate:
    """Wraps the FastAPI app. A POST to a shortcut's path, with no query, skips its router."""

    def __init__(self, app: ASGIApp, service: Service, shortcuts: Mapping[str, Shortcut]) -> None:
        self.app = app
        self._service = service
        self._shortcuts = shortcuts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started = perf_counter()
        scope["service"] = self._service
        scope["header_map"] = headers = dict(scope["headers"])
        request_id = headers.get(b"x-request-id")
        if request_id is None or not _REQUEST_ID.fullmatch(request_id):
            request_id = b"%032x" % getrandbits(128)
        scope["request_id"] = request_id.decode()
        status = 0

        def send_with_id(message: Message) -> Awaitable[None]:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", request_id)]
            return send(message)

        plain_post = scope["method"] == "POST" and not scope["query_string"]
        shortcut = self._shortcuts.get(scope["path"]) if plain_post else None
        try:
            if shortcut:
                response = await shortcut(Request(scope, receive))
                await response(scope, receive, send_with_id)
            else:
                await self.app(scope, receive, send_with_id)
        except (Exception, CancelledError) as error:  # uvicorn cancels when a shutdown's time ends
            if not status:  # otherwise FastAPI has answered it already
                failure = error if isinstance(error, Exception) else UnavailableError(_STOPPING)
                response = await answer_failure(Request(scope), failure)
                await response(scope, receive, send_with_id)
        finally:
            self._finish(scope, scope["path"] if shortcut else _template(scope), status, started)

    def _finish(self, scope: Scope, route: str, status: int, started: float) -> None:
        service = self._service
        if "held_bytes" in scope:
            service.uploads.release(scope["held_bytes"])
        method = scope["method"] if scope["method"] in _METHODS else "OTHER"
        seconds = perf_counter() - started
        exchange = Exchange(
            time(), scope["request_id"], method, route, status, seconds, scope.get("key")
        )
        service.metrics.observe(exchange)
        if service.settings.access_log:
            service.access_log.add(exchange)
        if service.tracing:
            service.tracing.add(exchange, scope)


def _template(scope: Scope) -> str:
    """The route with a known task filled in, and nothing else that the caller chose."""
    template: str = getattr(scope.get("route"), "path_format", "other")
    task = scope.get("path_params", {}).get("task")
    return template.replace("{task}", task) if task in scope["service"].models.live else template
