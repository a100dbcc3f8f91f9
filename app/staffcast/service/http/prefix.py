"""Behind a proxy's path prefix. Every link and redirect is relative, so any prefix holds."""

from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send


async def drop_final_slash(request: Request) -> Response:
    last_part = request.path_params["path"].rpartition("/")[2]
    query = request.scope["query_string"].decode("latin-1")
    address = f"../{quote(last_part)}"
    return RedirectResponse(f"{address}?{query}" if query else address)


def under_prefix(app: ASGIApp, prefix: str) -> ASGIApp:
    """For a proxy that passes its prefix on. Probes come without it, and are answered too."""

    async def strip_prefix(scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        if path == prefix:  # the console's links need the slash
            await RedirectResponse(f"{prefix}/")(scope, receive, send)
            return
        if path.startswith(f"{prefix}/"):
            scope["path"] = path.removeprefix(prefix)
        await app(scope, receive, send)

    return strip_prefix
