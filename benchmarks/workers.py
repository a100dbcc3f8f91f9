"""Throughput by the number of workers, which share one SQLite log and so one writer at a time."""

import os
import tempfile
import time
from pathlib import Path

from benchmarks.harness import load, print_table
from tests.support.server import Server, wait_until

_BATCH_ROWS = 1000


def measure(workloads, seconds):
    cpus = len(os.sched_getaffinity(0))
    workload, rows = workloads[-1], []
    records = workload.records(5 * _BATCH_ROWS)
    batches = [{"records": records[at::5]} for at in range(5)]
    for workers in sorted({1, 2, 4, cpus}):
        with (
            tempfile.TemporaryDirectory() as folder,
            Server(Path(folder), workload.models, workers=workers) as server,
        ):
            _wait_for_every_worker(server)
            url = f"{server.url}/predict/{workload.task}"
            load(url, records, 128, 1)
            before = _cpu_seconds(server)
            singles = load(url, records, 128, seconds)
            microseconds = 1e6 * (_cpu_seconds(server) - before) / singles.requests
            batched = load(f"{url}/batch", batches, 8, seconds)
        rates = singles.per_second, singles.p99_ms, microseconds, _BATCH_ROWS * batched.per_second
        rows.append((workers, *(f"{rate:,.0f}" for rate in rates)))
    headings = ("Workers", "Requests/s", "p99 ms", "CPU µs a request", "Rows/s in batches")
    print_table(f"Workers: {workload.task}, on {cpus} CPUs shared with wrk", headings, rows)


def _wait_for_every_worker(server):
    """The service is ready with its first worker, and the others have started when it idles."""

    def is_idle():
        before = _cpu_seconds(server)
        time.sleep(0.5)
        return _cpu_seconds(server) - before < 0.05

    wait_until(is_idle)


def _cpu_seconds(server):
    pid = server.process.pid
    family = [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    fields = [Path(f"/proc/{each}/stat").read_text().rpartition(")")[2].split() for each in family]
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")
