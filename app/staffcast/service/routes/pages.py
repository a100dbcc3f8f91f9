"""The console and the API page. Both load everything from this service."""

import mimetypes
from importlib.resources import files
from pathlib import Path

import orjson
from fastapi import APIRouter, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from staffcast.service.http.dependencies import JsonBytes, Parts
from staffcast.service.http.openapi import document_for

_CONSOLE = Path(__file__).parents[1] / "console"
_OWN_ORIGIN_ONLY = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}

# Python takes these from the Windows registry, where a script may be text/plain.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")
mimetypes.add_type("text/html", ".html")
mimetypes.add_type("image/svg+xml", ".svg")

router = APIRouter(include_in_schema=False)

STATIC = {
    "/console": StaticFiles(directory=_CONSOLE),
    "/swagger": StaticFiles(directory=str(files("fastapi_swagger.resources"))),
}


@router.get("/")
async def console() -> Response:
    return FileResponse(_CONSOLE / "index.html", headers=_OWN_ORIGIN_ONLY)


@router.get("/docs")
async def docs() -> Response:
    return get_swagger_ui_html(
        title="Staffcast API",
        openapi_url="openapi.json",
        swagger_js_url="swagger/swagger-ui-bundle.js",
        swagger_css_url="swagger/swagger-ui.css",
        swagger_favicon_url="swagger/favicon-32x32.png",
        # By default the page sends the document's address to an online validator.
        swagger_ui_parameters={"validatorUrl": None, "tryItOutEnabled": True},
    )


@router.get("/openapi.json")
def openapi(request: Request, service: Parts) -> Response:
    document = document_for(request.app.openapi(), service.models.live)
    # "." is wherever this document was fetched from, which holds behind any proxy.
    return JsonBytes(
        orjson.dumps(document | {"servers": [{"url": service.settings.prefix or "."}]})
    )
