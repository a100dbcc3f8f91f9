"""The models that this worker serves, kept in step with the models folder."""

from functools import lru_cache

from staffcast.bundle.store import ModelStore
from staffcast.errors import NotFoundError, StaffcastError
from staffcast.inference.predictor import Predictor
from staffcast.service.telemetry.logs import logger
from staffcast.service.telemetry.metrics import Metrics
from staffcast.tasks import TASKS, Device, Task

_PINNED_VERSIONS = 8


class LiveModels:
    def __init__(self, store: ModelStore, device: Device, metrics: Metrics) -> None:
        self.store = store
        self._device: Device = device
        self._metrics = metrics
        self._refusals: dict[Task, str] = {}
        self._pinned = lru_cache(_PINNED_VERSIONS)(self._load)
        # Replaced whole and never changed, so a request keeps the model that it started with.
        self.live: dict[Task, Predictor] = {}
        for task in store.tasks():
            self._serve(self._load(task))
        if not self.live:
            raise NotFoundError(
                f"There is no model in {store.root}. Train one with `staffcast train`, "
                "point --models at your models, or try `staffcast demo`."
            )

    def get(self, task: Task, version: int | None = None) -> Predictor:
        """The live model, or a pinned version, which may have to be read from disk."""
        live = self.live.get(task)
        if live is None:
            raise NotFoundError(f"No {task} model is being served. Train one first.")
        return live if version in (None, live.bundle.version) else self._pinned(task, version)

    def refresh(self) -> None:
        """Follow promotions and rollbacks. A bundle that fails its checks changes nothing."""
        for task in TASKS:
            try:
                self._follow(task)
            except (StaffcastError, OSError) as error:
                if self._refusals.get(task) != str(error):
                    self._refusals[task] = str(error)
                    self._metrics.refused_bundles.labels(task).inc()
                    logger.error("The live %s model stays as it was. %s", task, error)

    def _follow(self, task: Task) -> None:
        version, current = self.store.live_version(task), self.live.get(task)
        if version is not None and (current is None or current.bundle.version != version):
            self._serve(self._load(task, version))
            logger.info("Now serving version %d of the %s model", version, task)
        self._refusals.pop(task, None)

    def _load(self, task: Task, version: int | None = None) -> Predictor:
        return Predictor(self.store.open(task, version), self._device)

    def _serve(self, predictor: Predictor) -> None:
        self.live = {**self.live, predictor.manifest.task: predictor}
        self._metrics.live_version.labels(predictor.manifest.task).set(predictor.bundle.version)
