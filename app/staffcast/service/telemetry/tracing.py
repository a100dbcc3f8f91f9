"""One OpenTelemetry span per request, when an OTLP endpoint is configured.

FastAPI's own tracing is off because its spans carry the path, and a path can hold an employee's id.
"""

import os

from opentelemetry import propagate, trace
from starlette.datastructures import Headers
from starlette.types import Scope

from staffcast.errors import StaffcastError
from staffcast.service.telemetry.logs import Exchange

_ENDPOINT_VARIABLES = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")


def tracing_is_configured() -> bool:
    return any(map(os.environ.get, _ENDPOINT_VARIABLES))


class Tracing:
    def __init__(self) -> None:
        try:
            from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
            from opentelemetry.sdk.resources import Resource
            from opentelemetry.sdk.trace import TracerProvider
            from opentelemetry.sdk.trace.export import BatchSpanProcessor
        except ModuleNotFoundError:
            raise StaffcastError(
                'An OTLP endpoint is set, but tracing needs `pip install ".[otel]"` in a clone.'
            ) from None
        name = os.environ.get("OTEL_SERVICE_NAME", "staffcast")
        self._provider = TracerProvider(resource=Resource.create({"service.name": name}))
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        self._tracer = self._provider.get_tracer("staffcast")

    def add(self, exchange: Exchange, scope: Scope) -> None:
        span = self._tracer.start_span(
            f"{exchange.method} {exchange.route}",
            context=propagate.extract(Headers(scope=scope)),
            kind=trace.SpanKind.SERVER,
            start_time=int((exchange.at - exchange.seconds) * 1e9),
            attributes={
                "http.request.method": exchange.method,
                "http.route": exchange.route,
                "http.response.status_code": exchange.status,
                "staffcast.request_id": exchange.request_id,
            },
        )
        if exchange.status >= 500:
            span.set_status(trace.StatusCode.ERROR)
        span.end()

    def close(self) -> None:
        self._provider.shutdown()
