"""`staffcast score` on large CSV files, beside a pandas script that calls the original model."""

import sys
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.harness import HERE, print_table, run
from tests.support.server import STAFFCAST

ROWS = 1_000_000


def measure(workloads, seconds):
    print_table(
        "`score` on a CSV file",
        ("Task", "pandas, 1M rows", "`score`, 1M rows", "Lead", "`score`, 10M rows"),
        [_compare(workload) for workload in workloads],
    )


def _compare(workload):
    with tempfile.TemporaryDirectory() as folder:
        source, ours, theirs = (Path(folder, f"{name}.csv") for name in ("in", "ours", "theirs"))
        table = workload.table(ROWS)
        table.write_csv(source)
        script = HERE / "peers" / "pandas_script.py"
        pandas = run(sys.executable, script, workload.predictor.bundle.folder, source, theirs)
        score = (*STAFFCAST, "score", workload.task, source, "--out", ours)
        million = run(*score, "--models", workload.models)
        gaps = (pl.read_csv(ours)["probability"] - pl.read_csv(theirs)["probability"]).abs()
        if gaps.null_count() or gaps.max() > 1e-4:
            raise RuntimeError(f"The two disagree on {workload.task}, by up to {gaps.max()}.")
        with source.open("a") as file:
            for _ in range(9):
                table.write_csv(file, include_header=False)
        ten_million = run(*score, "--models", workload.models)
    lead = f"{pandas.seconds / million.seconds:.1f}x"
    return workload.task, pandas, million, lead, ten_million
