"""Batches of 1,000 records over HTTP on one core, with every row logged."""

from benchmarks.harness import load, print_table, staffcast_on_one_core

ROWS = 1000


def measure(workloads, seconds):
    rows = []
    for workload in workloads:
        records = workload.records(20 * ROWS)
        bodies = [{"records": records[at : at + ROWS]} for at in range(0, len(records), ROWS)]
        with staffcast_on_one_core(workload.models) as server:
            result = load(f"{server.url}/predict/{workload.task}/batch", bodies, 2, 2 * seconds)
        inputs = len(workload.predictor.manifest.inputs)
        rows.append((workload.task, inputs, f"{ROWS * result.per_second:,.0f}"))
    print_table("Batches of 1,000 records", ("Task", "Inputs", "Rows/s"), rows)
