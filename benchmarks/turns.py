"""How long a five-row upload waits beside four 20,000-row jobs, running or abandoned."""

import contextlib
import socket
import statistics
import time

import orjson

from benchmarks.harness import print_table, staffcast_on_one_core
from benchmarks.workloads import as_workbook
from tests.support.server import KEY

_JOBS, _JOB_ROWS = 4, 20_000


def measure(workloads, seconds):
    rows = []
    for workload in workloads:
        path = f"/predict/{workload.task}/batch?reasons=3"
        table = workload.table(_JOB_ROWS)
        bodies = {
            "JSON": orjson.dumps({"records": workload.records(_JOB_ROWS)}),
            "CSV": table.write_csv().encode(),
            "xlsx": as_workbook(table),
        }
        uploads = table.head(5).write_csv().encode(), as_workbook(table.head(5))
        with staffcast_on_one_core(workload.models) as server:
            for kind, body in bodies.items():
                with _jobs(server, path, body):
                    running = _waits(server, path, uploads, seconds)
                with _jobs(server, path, body):
                    pass
                abandoned = _waits(server, path, uploads, 1)
                figures = statistics.median(running), max(running), max(abandoned)
                rows.append((workload.task, kind, *(f"{1000 * each:,.0f}" for each in figures)))
    headings = ("Task", "Big jobs", "Running: median ms", "Slowest", "Abandoned: slowest")
    print_table("A five-row upload beside four big jobs, with reasons", headings, rows)


@contextlib.contextmanager
def _jobs(server, path, body):
    head = f"POST {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {KEY}\r\n"
    with contextlib.ExitStack() as connections:
        for _ in range(_JOBS):
            connection = socket.create_connection(("127.0.0.1", server.port))
            connections.enter_context(connection)
            connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        yield


def _waits(server, path, uploads, seconds):
    waits = []
    while sum(waits) < seconds:
        for upload in uploads:
            started = time.perf_counter()
            server.client.post(path, content=upload).raise_for_status()
            waits.append(time.perf_counter() - started)
    return waits
