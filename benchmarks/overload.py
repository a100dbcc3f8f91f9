"""Far more than the service can take, with a watch on its memory and its liveness probe."""

import contextlib
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import orjson

from benchmarks.harness import load, peak_mb, print_table, staffcast_on_one_core
from staffcast.service import limits
from tests.support.server import wait_until

JSON = {"content-type": "application/json"}


def measure(workloads, seconds):
    workload = workloads[0]
    path, records = f"/predict/{workload.task}", workload.records(5000)
    batch = f"{path}/batch"
    largest = min(limits.ROWS, limits.BULK_BYTES // (len(orjson.dumps(records[-1])) + 20))
    bodies = {
        "The largest JSON batch": orjson.dumps({"records": workload.records(largest)}),
        "The largest CSV file": workload.table(limits.ROWS).write_csv().encode(),
        "Oversized": b" " * (limits.BULK_BYTES + 1),
        "Deeply nested": b'{"records":' + b"[" * 400_000,
    }
    rows, thousand = [], [{"records": records[:1000]}]
    with staffcast_on_one_core(workload.models) as server:

        def trial(name, send):
            with _probing(server, path, records[0]) as probes:
                answers = send()
            started = time.perf_counter()
            wait_until(lambda: server.client.post(batch, json=thousand[0]).is_success, 120)
            recovered = f"{time.perf_counter() - started:.1f}"
            slowest = (f"{1000 * max(times):,.0f}" for times in probes.values())
            rows.append((name, answers, *slowest, f"{peak_mb(server.process.pid):.0f}", recovered))

        def flood(url, payloads, connections):
            result = load(url, payloads, connections, 2 * seconds, may_refuse=True)
            answered = result.requests - result.refused
            return f"{answered:,} answered, {result.refused:,} refused, {result.lost} dropped"

        trial("Single records, 4,000 connections", lambda: flood(server.url + path, records, 4000))
        trial("Batches, 400 connections", lambda: flood(server.url + batch, thousand, 400))
        for name, body in bodies.items():
            trial(f"{name}, 20 at once", lambda body=body: _at_once(server, batch, body))
    headings = ("Load", "Answers", "Slowest probe ms", "Slowest single ms", "Peak MB", "Recovery s")
    print_table("Overload", headings, rows)


def _at_once(server, path, body):
    def send(_):
        headers = JSON if body[:1] in b"{ " else {}
        return server.client.post(path, content=body, headers=headers).status_code

    with ThreadPoolExecutor(20) as threads:
        statuses = Counter(threads.map(send, range(20)))
    return ", ".join(f"{count} x {status}" for status, count in sorted(statuses.items()))


@contextlib.contextmanager
def _probing(server, path, record):
    """Times the liveness probe and a single prediction, over and over."""
    times, stop = {"probe": [], "single": []}, threading.Event()

    def probe(client: httpx.Client):
        while not (times["probe"] and stop.wait(0.05)):
            started = time.perf_counter()
            client.get("/health/live").raise_for_status()
            between = time.perf_counter()
            client.post(path, json=record)
            times["probe"].append(between - started)
            times["single"].append(time.perf_counter() - between)

    with server.connect() as client, ThreadPoolExecutor(1) as thread:
        probing = thread.submit(probe, client)
        try:
            yield times
        finally:
            stop.set()
        probing.result()
