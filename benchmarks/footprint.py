"""Start-up time, and a worker's memory through a million requests."""

import statistics
import tempfile
import time
from itertools import cycle
from pathlib import Path

from benchmarks.harness import load, peak_mb, print_table, run, staffcast_on_one_core
from tests.support.server import STAFFCAST, Server

REQUESTS = 1_000_000


def measure(workloads, seconds):
    models = workloads[0].models
    help_seconds = statistics.median(run(*STAFFCAST, "--help").seconds for _ in range(9))
    rows = [("`staffcast --help`", f"{help_seconds:.2f} s")]
    for workers in (1, 2):
        ready = statistics.median(_seconds_to_ready(models, workers) for _ in range(3))
        rows.append((f"`serve --workers {workers}`: ready, on a new log", f"{ready:.2f} s"))
    with staffcast_on_one_core(models) as server:
        rows.append(("Worker's memory at the start", f"{peak_mb(server.process.pid):.0f} MB"))
        answered, turns = 0, cycle([(each.task, each.records(5000)) for each in workloads])
        while answered < REQUESTS:
            task, records = next(turns)
            answered += load(f"{server.url}/predict/{task}", records, 64, 10).requests
        peak = peak_mb(server.process.pid)
        rows.append((f"Its peak through {answered:,} requests", f"{peak:.0f} MB"))
    print_table("Start-up and memory", ("What", "Measured"), rows)


def _seconds_to_ready(models, workers):
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        with Server(Path(folder), models, workers=workers):
            return time.perf_counter() - started
