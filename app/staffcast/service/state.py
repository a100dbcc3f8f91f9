"""The parts of one worker, and the background chores that keep them current."""

import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import lru_cache
from pathlib import Path

from staffcast.analysis.explain.explainer import Explainer
from staffcast.bundle.store import ModelStore
from staffcast.decisions.recorder import Recorder
from staffcast.errors import StaffcastError, UnavailableError
from staffcast.ledger.database import open_database
from staffcast.ledger.decisions import DecisionLog
from staffcast.ledger.keys import KeyStore
from staffcast.service import limits
from staffcast.service.keyring import Keyring
from staffcast.service.running.batcher import Batcher
from staffcast.service.running.jobs import Jobs
from staffcast.service.running.lanes import Lane
from staffcast.service.running.live import LiveModels
from staffcast.service.running.uploads import Uploads
from staffcast.service.settings import Settings
from staffcast.service.telemetry.logs import AccessLog, log_crash, logger
from staffcast.service.telemetry.metrics import Metrics
from staffcast.service.telemetry.tracing import Tracing, tracing_is_configured


class Service:
    """Building one checks everything that serving needs, and raises what is missing."""

    def __init__(
        self, settings: Settings, *, demo: bool = False, shared: Path | None = None
    ) -> None:
        """`shared` is a folder that every worker of this service can write to."""
        self.settings = settings
        self.metrics = Metrics()
        self.access_log = AccessLog()
        self.tracing = Tracing() if tracing_is_configured() else None
        self.models = LiveModels(ModelStore(settings.models), settings.device, self.metrics, shared)
        self.explainer = lru_cache(maxsize=8)(Explainer)
        self.engine = open_database(settings.database_url)
        self.keyring = Keyring(KeyStore(self.engine), settings.api_key, demo=demo)
        self.log = DecisionLog(self.engine)
        self.log_is_up = True
        self.recorder = Recorder(self.log, self.metrics.count_predictions)
        self.batcher = Batcher(self.recorder)
        self.light = Lane(2, limits.WAITING_SMALL_JOBS)
        self.jobs = Jobs(self.light)
        self.uploads = Uploads()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        stopping = threading.Event()
        self.batcher.start()
        # A thread each, so that a hung database or a full pipe delays nothing else.
        chores = [
            _repeat(self.access_log.flush, 0.05, stopping),
            _repeat(self.models.refresh, 1, stopping),
            _repeat(self._follow_database, 1, stopping),
            _repeat(self._apply_retention, 600, stopping),
        ]
        yield
        stopping.set()
        for chore in chores:
            chore.join(timeout=1)
        if not chores[0].is_alive():
            self.access_log.flush()
        if self.tracing:
            self.tracing.close()
        self.log.close()
        self.engine.dispose()

    def _follow_database(self) -> None:
        try:
            self.keyring.refresh()
            self.log.ping()
            self.recorder.rulings.refresh()
        except UnavailableError as error:
            if self.log_is_up:
                logger.error("%s", error)
            self.log_is_up = False
        else:
            if not self.log_is_up:
                logger.info("The decision log is back")
            self.log_is_up = True

    def _apply_retention(self) -> None:
        self.log.expire(self.settings.retention_days)


def _repeat(
    chore: Callable[[], None], seconds: float, stopping: threading.Event
) -> threading.Thread:
    def loop() -> None:
        while not stopping.is_set():
            try:
                chore()
            except StaffcastError as error:
                logger.error("%s", error)
            except Exception as error:
                log_crash(error)
            stopping.wait(seconds)

    thread = threading.Thread(target=loop, daemon=True)
    thread.start()
    return thread
