"""The models folder: which versions exist, and which one is live."""

import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import PositiveInt, TypeAdapter, ValidationError

from staffcast.bundle.folder import Bundle, fingerprint, read_bundle
from staffcast.drafts import flush, move_into_place
from staffcast.errors import BundleError, InputError, NotFoundError
from staffcast.tasks import TASKS, Task

# The versions that have been live, oldest first. Without it, only a lone version is live.
_HISTORY_FILE = "live.json"
_HISTORY = TypeAdapter(list[PositiveInt])


class ModelStore:
    def __init__(self, root: Path) -> None:
        self.root = root

    def folder(self, task: Task, version: int) -> Path:
        return self.root / task / str(version)

    def tasks(self) -> list[Task]:
        return [task for task in TASKS if self.versions(task)]

    def versions(self, task: Task) -> list[int]:
        names = (path.name for path in (self.root / task).glob("[1-9]*"))
        return sorted(int(name) for name in names if name.isdecimal())

    def history(self, task: Task) -> list[int]:
        """The live version last, after those that a rollback would return to."""
        path = self._history_file(task)
        try:
            return _HISTORY.validate_json(path.read_bytes())
        except FileNotFoundError:
            versions = self.versions(task)
            return versions if len(versions) == 1 else []
        except ValidationError:
            raise BundleError(f"{path} is damaged. Delete it and promote a version.") from None

    def live_version(self, task: Task) -> int | None:
        return next(reversed(self.history(task)), None)

    def last_promotion(self, task: Task) -> str | None:
        """Changes with every promotion and rollback, even to the same version number."""
        path = self._history_file(task)
        try:
            written = path.stat()
        except FileNotFoundError:
            return None
        return f"{written.st_ino} {written.st_mtime_ns} {written.st_size}"

    def fingerprint(self, task: Task, version: int) -> str:
        return fingerprint(self._existing_folder(task, version))

    def open(self, task: Task, version: int | None = None) -> Bundle:
        """A verified bundle: the live one, unless a version is named."""
        if version is None:
            version = self.live_version(task)
        if version is None:
            raise self._nothing_live(task)
        bundle = read_bundle(self._existing_folder(task, version), version)
        if bundle.manifest.task != task:
            raise bundle.damaged(f"it holds the {bundle.manifest.task} model")
        return bundle

    @contextmanager
    def draft(self, task: Task) -> Iterator[Path]:
        """A hidden folder to build a version in. Unless published, it is removed."""
        folder = self.root / task / f".draft-{secrets.token_hex(4)}"
        folder.mkdir(parents=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def publish(self, task: Task, draft: Path) -> int:
        """Give a sealed draft the next number, in one rename. A first version goes live."""
        for path in draft.iterdir():
            flush(path)
        if self.last_promotion(task) is None and (lone := self.live_version(task)):
            self.promote(task, lone)  # or it would stop being live once it is not alone
        version = self._take_next_number(task, draft)
        if version == min(self.versions(task)):
            self.promote(task, version)
        return version

    def promote(self, task: Task, version: int) -> None:
        history = self.history(task)
        self._write_history(task, history if history[-1:] == [version] else [*history, version])

    def previous_version(self, task: Task) -> int:
        if len(history := self.history(task)) < 2:
            raise InputError(f"No earlier {task} version has been live. Use `models promote`.")
        return history[-2]

    def rollback(self, task: Task) -> None:
        self.previous_version(task)
        self._write_history(task, self.history(task)[:-1])

    def _take_next_number(self, task: Task, draft: Path) -> int:
        while True:
            version = max([0, *self.versions(task), *self.history(task)]) + 1
            try:
                draft.rename(self.folder(task, version))
            except OSError:
                if not self.folder(task, version).exists():
                    raise
            else:
                return version

    def _existing_folder(self, task: Task, version: int) -> Path:
        if version not in self.versions(task):
            raise NotFoundError(f"There is no version {version} of the {task} model.")
        return self.folder(task, version)

    def _nothing_live(self, task: Task) -> NotFoundError:
        if self.versions(task):
            return NotFoundError(
                f"{self.root / task} does not say which of its versions is live. See "
                f"`staffcast models list`, then run `staffcast models promote {task} VERSION`."
            )
        return NotFoundError(
            f"There is no {task} model in {self.root}. "
            f"Train one with `staffcast train {task} FILE --target COLUMN`."
        )

    def _history_file(self, task: Task) -> Path:
        return self.root / task / _HISTORY_FILE

    def _write_history(self, task: Task, history: list[int]) -> None:
        draft = self.root / task / f".live-{secrets.token_hex(4)}"
        draft.write_text(json.dumps(history) + "\n")
        move_into_place(draft, self._history_file(task))


def demo_store() -> ModelStore:
    """The demo bundles: inside the package in a wheel, and in models/demo in a checkout."""
    package = Path(__file__).parents[1]
    shipped = package / "demo_models"
    return ModelStore(shipped if shipped.is_dir() else package.parents[1] / "models" / "demo")
