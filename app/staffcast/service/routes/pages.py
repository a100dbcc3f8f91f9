"""The console and the API page. Both load everything from this service."""

import mimetypes
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

import orjson
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from staffcast.inference.predictor import Predictor
from staffcast.service.api_page.document import document_for
from staffcast.service.http.dependencies import JsonBytes, ThisService, admit

_CONSOLE = Path(__file__).parents[1] / "console"
_API_PAGE = Path(__file__).parents[1] / "api_page" / "static"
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
    "/api-page": StaticFiles(directory=_API_PAGE),
    "/swagger": StaticFiles(directory=str(files("fastapi_swagger.resources"))),
}


@router.get("/")
async def console() -> Response:
    return FileResponse(_CONSOLE / "index.html", headers=_OWN_ORIGIN_ONLY)


@router.get("/docs")
async def docs() -> Response:
    return FileResponse(_API_PAGE / "index.html")


@router.get("/openapi.json")
def openapi(request: Request, service: ThisService) -> Response:
    try:
        has_key = bool(admit(request, None))
    except HTTPException:
        has_key = False
    # "." is wherever this document was fetched from, which holds behind any proxy.
    address = service.settings.prefix or "."
    document = _document(request.app, tuple(service.models.live.values()), address, has_key)
    return JsonBytes(document, headers={"Cache-Control": "no-store"})


@lru_cache(maxsize=2)  # its examples run the models, and anyone may ask for it
def _document(app: FastAPI, models: tuple[Predictor, ...], address: str, has_key: bool) -> bytes:
    live = {model.manifest.task: model for model in models}
    document = document_for(app.openapi(), live, with_learnt=has_key)
    return orjson.dumps(document | {"servers": [{"url": address}]})
