"""The ASGI application, assembled around a worker's parts."""

from http import HTTPMethod
from importlib.metadata import version

from fastapi import FastAPI

from staffcast.service.http.gate import Gate
from staffcast.service.http.prefix import drop_final_slash
from staffcast.service.http.problems import HANDLED, answer_failure
from staffcast.service.routes import (
    decisions,
    drift,
    explain,
    forecast,
    health,
    inference_protocol,
    inspection,
    key,
    models,
    outcomes,
    pages,
    predict,
)
from staffcast.service.state import Service

_DESCRIPTION = """Predictions from models trained on your own HR data.
A score describes a pattern in past data. It supports a person's decision and is not one."""


def create_app(service: Service) -> Gate:
    app = FastAPI(
        title="Staffcast",
        description=_DESCRIPTION,
        version=version("staffcast"),
        lifespan=lambda _: service.running(),
        exception_handlers=dict.fromkeys((*HANDLED, Exception), answer_failure),
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,  # its redirects lose a proxy's prefix; see http/prefix.py
        openapi_url=None,  # routes/pages.py serves it, for the live models
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    scoring = predict, inspection, explain, forecast, drift, models
    for module in (*scoring, decisions, outcomes, key, inference_protocol, health, pages):
        app.include_router(module.router)
    for path, folder in pages.STATIC.items():
        app.mount(path, folder)
    app.add_route("/{path:path}/", drop_final_slash, list(HTTPMethod), include_in_schema=False)
    return Gate(app, service, predict.SHORTCUTS)
