"""Prometheus metrics. Labels hold route templates and model versions, never what was sent."""

import os
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from staffcast.service.telemetry.logs import Exchange

# With several workers each writes its counts into this folder, and any of them can add them up.
SHARED_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"

_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30)


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        requests = Histogram(
            "staffcast_request_seconds",
            "Time taken to answer a request.",
            ["method", "route", "status"],
            buckets=_SECONDS,
            registry=registry,
        )
        predictions = Counter(
            "staffcast_predictions",
            "Predictions recorded in the decision log.",
            ["task", "version"],
            registry=registry,
        )
        # Finding a labelled series takes longer than updating it.
        self._requests = cache(requests.labels)
        self._predictions = cache(predictions.labels)
        self.live_version = Gauge(
            "staffcast_live_version",
            "The model version being served.",
            ["task"],
            multiprocess_mode="mostrecent",
            registry=registry,
        )
        self.refused_bundles = Counter(
            "staffcast_refused_bundles",
            "Times that a worker kept its model because the promoted one failed its checks.",
            ["task"],
            registry=registry,
        )

    def observe(self, exchange: Exchange) -> None:
        self._requests(exchange.method, exchange.route, exchange.status).observe(exchange.seconds)

    def count_predictions(self, task: str, version: int, count: int) -> None:
        self._predictions(task, version).inc(count)

    def render(self) -> bytes:
        if SHARED_FOLDER_VARIABLE not in os.environ:
            return generate_latest(self._registry)
        every_worker = CollectorRegistry()
        MultiProcessCollector(every_worker)  # type: ignore[no-untyped-call]
        return generate_latest(every_worker)
