"""Every other way in, on a small and a large input."""

import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

import orjson

from benchmarks.harness import print_table, run, staffcast_on_one_core
from benchmarks.workloads import as_workbook
from tests.support.server import STAFFCAST

SIZES = (100, 10_000)


def measure(workloads, seconds):
    timings = {}
    for workload in workloads:
        with staffcast_on_one_core(workload.models) as server:
            for rows in (1, *SIZES):
                for name, call in _calls(server, workload, rows).items():
                    timings.setdefault((name, rows), {})[workload.task] = _median_seconds(call)
    tasks = [workload.task for workload in workloads]
    rows = [
        (name, f"{count:,}", *(_shown(by_task.get(task)) for task in tasks))
        for (name, count), by_task in sorted(timings.items())
    ]
    print_table("Each interface", ("Interface", "Rows", *tasks), rows)


def _calls(server, workload, rows):
    task, records, table = workload.task, workload.records(rows), workload.table(rows)

    def post(path, body):
        content = body if isinstance(body, bytes) else orjson.dumps(body)
        return lambda: server.client.post(path, content=content).raise_for_status()

    calls = {
        "Inference protocol": post(f"/v2/models/{task}/infer", _tensors(records)),
        "Python, records": partial(workload.predictor.predict, records),
    }
    if rows == 1:
        scenarios = {"record": records[0], "scenarios": workload.records(10)}
        for scenario in scenarios["scenarios"]:
            del scenario["employee_id"]
        return calls | {
            "Predict": post(f"/predict/{task}", records[0]),
            "Explain": post(f"/explain/{task}", records[0]),
            "What-if, 10 scenarios": post(f"/what-if/{task}", scenarios),
        }
    batch = f"/predict/{task}/batch"
    if task == "attrition":
        calls["Forecast"] = post("/forecast/attrition", {"records": records})
    return calls | {
        "Batch, JSON": post(batch, {"records": records}),
        "Batch, CSV": post(batch, table.write_csv().encode()),
        "Batch, xlsx": post(batch, as_workbook(table)),
        "Batch with top reasons": post(f"{batch}?reasons=3", {"records": records}),
        "Python, data frame": partial(workload.predictor.predict, table),
        "`score`": partial(_score, workload, table),
    }


def _score(workload, table):
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder, "in.csv"), Path(folder, "out.csv")
        table.write_csv(source)
        run(*STAFFCAST, "score", workload.task, source, "--out", out, "--models", workload.models)


def _tensors(records):
    columns = {name: [record[name] for record in records] for name in records[0]}
    inputs = [
        {
            "name": name,
            "shape": [len(data)],
            "datatype": "BYTES" if isinstance(data[0], str) else "FP64",
            "data": data,
        }
        for name, data in columns.items()
    ]
    return {"inputs": inputs}


def _median_seconds(call):
    """Repeats for about two seconds. A slow call runs once."""
    times = []
    while sum(times) < 2 and len(times) < 200:
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def _shown(seconds):
    if seconds is None:
        return ""
    return f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"
