"""What reasons cost at each door, and how close they are to the Shapley values.

`python -m benchmarks.reasons` uses the demo models and synthetic rows.
"""

import argparse
import statistics
import tempfile
import time
from datetime import date
from pathlib import Path

import numpy as np
import orjson

from benchmarks.harness import print_table, run, staffcast_on_one_core
from benchmarks.workloads import Workload
from staffcast.analysis.explain.explainer import Explainer
from staffcast.analysis.explain.shapley import Shapley
from staffcast.bundle.store import demo_store
from staffcast.intake.options import IntakeOptions
from staffcast.tasks import TASKS
from tests.support.server import STAFFCAST
from tests.support.shapley import background_of

FILE_ROWS, BATCH_ROWS, CHECKED_ROWS = 300_000, 5_000, 200
REFERENCE_RUNS = 4200  # for one row


def score_seconds(workload):
    """Without reasons, and with three."""
    with tempfile.TemporaryDirectory() as folder:
        workload.table(FILE_ROWS).write_csv(Path(folder, "in.csv"))
        command = [*STAFFCAST, "score", workload.task, "in.csv", "--out", "out.csv"]
        command += ["--models", workload.models.resolve(), "--include-leavers", "--reasons"]
        return [run(*command, top, cwd=folder).seconds for top in (0, 3)]


def batch_seconds(server, workload, body):
    path = f"/predict/{workload.task}/batch?include_leavers=true&reasons="
    return [
        median_seconds(
            lambda top=top: server.client.post(path + top, content=body).raise_for_status()
        )
        for top in "03"
    ]


def median_seconds(call, repeats=3):
    call()
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)


def costs(workload):
    timings = {f"`score`, {FILE_ROWS:,} rows": score_seconds(workload)}
    bodies = {
        "JSON batch": orjson.dumps({"records": workload.records(BATCH_ROWS)}),
        "CSV upload": workload.table(BATCH_ROWS).write_csv().encode(),
    }
    with staffcast_on_one_core(workload.models) as server:
        for name, body in bodies.items():
            timings[f"{name}, {BATCH_ROWS:,} rows"] = batch_seconds(server, workload, body)
        path, record = f"/explain/{workload.task}", workload.predictor.manifest.example
        over_http = median_seconds(
            lambda: server.client.post(path, json=record).raise_for_status(), 200
        )
    explainer, read = (
        Explainer(workload.predictor),
        workload.predictor.intake.record(record, date.today()),
    )
    in_process = median_seconds(lambda: explainer.explain(read), 200)
    rows = [
        (name, f"{plain:.2f}", f"{explained:.2f}", f"{explained / plain:.1f}x")
        for name, (plain, explained) in timings.items()
    ]
    print_table(
        f"Reasons for {workload.task}", ("Door", "Without, s", "With three, s", "Ratio"), rows
    )
    print(f"\nOne explanation: {1000 * in_process:.2f} ms, or {1000 * over_http:.2f} ms over HTTP.")


def errors(workload):
    """On whole rows of the source, against a far larger sample of coalitions."""
    predictor = workload.predictor
    table = workload.source.head(CHECKED_ROWS)
    matrix = predictor.intake.frame(table, IntakeOptions().for_everyone()).matrix
    reference = Shapley(predictor.probabilities, *background_of(predictor), REFERENCE_RUNS)
    expected, effects = reference.effects(matrix), Explainer(predictor).effects(matrix)
    gaps = np.abs(effects - expected)
    tops = [np.argsort(-np.abs(each))[:, :3].tolist() for each in (expected, effects)]
    found = np.mean([len({*ours} & {*theirs}) / 3 for ours, theirs in zip(*tops, strict=True)])
    figures = f"{gaps.mean():.4f}", f"{gaps.max():.3f}", f"{(gaps > 0.03).mean():.2%}"
    return workload.task, *figures, f"{found:.0%}"


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.reasons", description=__doc__)
    parser.add_argument("--models", type=Path, default=demo_store().root)
    parser.add_argument("--only", choices=TASKS)
    parser.add_argument("--errors-only", action="store_true")
    for task in TASKS:
        parser.add_argument(f"--{task}", type=Path, metavar="FILE", help="rows for your model")
    options = parser.parse_args()
    tasks = [options.only] if options.only else TASKS
    workloads = [Workload(task, options.models, getattr(options, task)) for task in tasks]
    if not options.errors_only:
        for workload in workloads:
            costs(workload)
    headings = ("Task", "Mean error", "Worst", "Effects off by over 0.03", "Top three found")
    print_table("Effects against sampled Shapley values", headings, map(errors, workloads))


if __name__ == "__main__":
    main()
