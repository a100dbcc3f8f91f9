"""Staffcast beside its two closest peers, in alternating bursts so that a slow spell hits all."""

import contextlib
from statistics import median

from benchmarks.harness import load, staffcast_on_one_core
from benchmarks.serving import Result, ready_peer, report

_PEERS = (("FastAPI", "async"), ("MLServer", "direct"), ("MLServer", "batched"))
_ROUNDS = 5


def measure(workloads, seconds):
    burst = max(1, seconds // 3)
    for workload in workloads:
        records = workload.records(5000)
        with contextlib.ExitStack() as running:
            server = running.enter_context(staffcast_on_one_core(workload.models))
            targets = {"Staffcast": (f"{server.url}/predict/{workload.task}", records)}
            for peer, mode in _PEERS:
                ready = ready_peer(peer, mode, workload, records)
                targets[f"{peer}, {mode}"] = running.enter_context(ready)
            _warm_up, *rounds = (_bursts(targets, 64, burst) for _ in range(1 + _ROUNDS))
            alone = _bursts(targets, 1, burst)
        results = {
            name: Result(
                median(each[name].per_second for each in rounds),
                median(each[name].p99_ms for each in rounds),
                alone[name].median_ms,
            )
            for name in targets
        }
        report(workload.task, results.pop("Staffcast"), results)


def _bursts(targets, connections, seconds):
    return {name: load(*target, connections, seconds) for name, target in targets.items()}
