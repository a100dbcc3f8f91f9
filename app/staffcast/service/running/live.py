"""The models that this worker serves. They change with a promotion, and at no other time."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel

from staffcast.bundle.store import ModelStore
from staffcast.errors import BundleError, NotFoundError, StaffcastError
from staffcast.inference.predictor import Predictor
from staffcast.service.telemetry.logs import logger
from staffcast.service.telemetry.metrics import Metrics
from staffcast.tasks import TASKS, Device, Task

_PINNED_VERSIONS = 8


class Served(BaseModel):
    """What the workers are serving. One that joins them later must serve the same."""

    version: int
    digest: str
    promotion: str | None


class LiveModels:
    def __init__(
        self, store: ModelStore, device: Device, metrics: Metrics, shared: Path | None = None
    ) -> None:
        self.store = store
        self._device: Device = device
        self._metrics = metrics
        self._shared = shared
        self._refusals: dict[Task, str] = {}
        self._promotions: dict[Task, str | None] = {}  # the last that was followed
        self._pinned = lru_cache(_PINNED_VERSIONS)(self._load_pinned)
        # Replaced whole and never changed, so a request keeps the model that it started with.
        self.live: dict[Task, Predictor] = {}
        if others := self._served_by_others():
            self._join(others)
        else:
            for task in TASKS:
                self._follow(task)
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
        if version in (None, live.bundle.version):
            return live
        return self._pinned(task, version, self.store.fingerprint(task, version))

    def refresh(self) -> None:
        """Follow promotions and rollbacks. A bundle that fails its checks changes nothing."""
        for task in TASKS:
            try:
                if self._follow(task):
                    version = self.live[task].bundle.version
                    logger.info("Now serving version %d of the %s model", version, task)
                self._refusals.pop(task, None)
            except (StaffcastError, OSError) as error:
                if self._refusals.get(task) != str(error):
                    self._refusals[task] = str(error)
                    self._metrics.refused_bundles.labels(task).inc()
                    logger.error("The live %s model stays as it was. %s", task, error)

    def _follow(self, task: Task) -> bool:
        """Load the live version if it is this task's first, or was promoted since the last."""
        promotion = self.store.last_promotion(task)
        if task in self._promotions:
            is_due = promotion not in (None, self._promotions[task])
        else:
            is_due = bool(self.store.versions(task))
        if is_due:
            self._serve(self._load(task), promotion)
            self._tell_others(task)
        return is_due

    def _join(self, others: dict[Task, Served]) -> None:
        for task, served in others.items():
            self._promotions[task] = served.promotion
            with suppress(BundleError, NotFoundError):  # a later promotion may make up for it
                predictor = self._load(task, served.version)
                if predictor.bundle.digest == served.digest:
                    self._serve(predictor, served.promotion)
        self.refresh()
        if lost := sorted(others.keys() - self.live.keys()):
            raise BundleError(
                f"The {lost[0]} model that was being served is no longer in {self.store.root}. "
                f"Restore it, or run `staffcast models promote {lost[0]} VERSION`."
            )

    def _load(self, task: Task, version: int | None = None) -> Predictor:
        predictor = Predictor(self.store.open(task, version), self._device)
        predictor.session.try_gpu()  # now, so that no request waits for it
        return predictor

    def _load_pinned(self, task: Task, version: int, _fingerprint: str) -> Predictor:
        return self._load(task, version)

    def _serve(self, predictor: Predictor, promotion: str | None) -> None:
        task = predictor.manifest.task
        self.live = {**self.live, task: predictor}
        self._promotions[task] = promotion
        self._metrics.live_version.labels(task).set(predictor.bundle.version)

    def _tell_others(self, task: Task) -> None:
        if self._shared:
            bundle, promotion = self.live[task].bundle, self._promotions[task]
            served = Served(version=bundle.version, digest=bundle.digest, promotion=promotion)
            draft = self._shared / f"{task}.{os.getpid()}"
            draft.write_text(served.model_dump_json())
            draft.replace(self._shared / f"{task}.json")

    def _served_by_others(self) -> dict[Task, Served]:
        notes = {task: self._shared / f"{task}.json" for task in TASKS} if self._shared else {}
        return {
            task: Served.model_validate_json(note.read_bytes())
            for task, note in notes.items()
            if note.exists()
        }
