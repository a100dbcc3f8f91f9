"""`check` and `train` on large synthetic tables: `python -m benchmarks.training`."""

import tempfile
from pathlib import Path

from benchmarks.harness import print_table, run
from staffcast.tasks import TASKS
from staffcast_training import synthetic
from tests.support.server import STAFFCAST

JOBS = (("check", 100_000), ("check", 1_000_000), ("train", 500_000))


def measure(command, task, rows):
    make_table, target = synthetic.LABELLED[task]
    with tempfile.TemporaryDirectory() as folder:
        make_table(rows, seed=1).write_csv(Path(folder, "staff.csv"))
        return run(*STAFFCAST, command, task, "staff.csv", "--target", target, cwd=folder)


if __name__ == "__main__":
    results = [
        (f"`{command}`", f"{rows:,}", *(measure(command, task, rows) for task in TASKS))
        for command, rows in JOBS
    ]
    print_table("Large tables", ("Command", "Rows", *TASKS), results)
