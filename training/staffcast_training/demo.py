"""Rebuilds the demo bundles from the synthetic workforce: `python -m staffcast_training.demo`."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from staffcast.bundle.store import ModelStore, demo_store
from staffcast.tasks import TASKS, Task
from staffcast_training import synthetic
from staffcast_training.columns.options import DataOptions
from staffcast_training.pipeline import train

_SEED = 0
_ROWS = {"performance": 3000, "attrition": 4000}


def rebuild(task: Task, store: ModelStore) -> None:
    """Replace the task's versions with a new version 1, once it has trained."""
    make_table, target = synthetic.LABELLED[task]
    with TemporaryDirectory() as scratch:
        source, fresh = Path(scratch, "workforce.csv"), ModelStore(Path(scratch))
        make_table(_ROWS[task], _SEED).write_csv(source)
        trained = train(task, source, DataOptions(target=target), fresh, seed=_SEED, demo=True)
        shutil.rmtree(store.root / task, ignore_errors=True)
        shutil.copytree(fresh.root / task, store.root / task)
    print(f"{task}: {trained.manifest.evaluation.verdict}")


if __name__ == "__main__":
    for name in TASKS:
        rebuild(name, demo_store())
