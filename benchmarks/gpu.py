"""The GPU against one CPU core, by batch size."""

import timeit
from functools import partial

import numpy as np

from benchmarks.harness import print_table
from staffcast.inference.runtime import has_cuda_device
from staffcast.inference.session import Session

BATCHES = (1, 16, 256, 4096, 65_536)


def measure(workloads, seconds):
    devices = ["cpu", "cuda", "auto"] if has_cuda_device() else ["cpu"]
    rows = []
    for workload in workloads:
        sessions = [Session(workload.predictor.bundle.model, device) for device in devices]
        for session in sessions:
            session.try_gpu()
        print(f"{workload.task}, by default: on {sessions[-1].placement}")
        for size in BATCHES:
            matrix = workload.matrix(size)
            answers = [session.run(matrix) for session in sessions]  # also warms them up
            costs = [_microseconds_a_row(session, matrix) for session in sessions]
            on_gpu = ["no GPU"] * 4
            if len(costs) > 1:
                cpu, cuda, auto = costs
                gap = np.abs(answers[0] - answers[1]).max()
                on_gpu = [f"{cuda:.2f}", f"{cpu / cuda:.1f}x", f"{cpu / auto:.1f}x", f"{gap:.0e}"]
            rows.append((workload.task, f"{size:,}", f"{costs[0]:.2f}", *on_gpu))
    headings = (
        "Task",
        "Batch",
        "CPU µs a row",
        "cuda µs a row",
        "cuda's lead",
        "auto's lead",
        "Largest gap",
    )
    print_table("The model alone", headings, rows)


def _microseconds_a_row(session, matrix):
    calls, seconds = timeit.Timer(partial(session.run, matrix)).autorange()
    return 1e6 * seconds / calls / len(matrix)
