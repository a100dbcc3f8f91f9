"""Speed and memory, side by side in one run. Needs wrk, GNU time and two CPUs."""

import argparse
from importlib import import_module
from pathlib import Path

from benchmarks.chart import draw_chart
from benchmarks.workloads import Workload
from staffcast.bundle.store import demo_store
from staffcast.tasks import TASKS

PARTS = (
    *("serving", "leads", "workers", "batches", "files", "interfaces"),
    *("footprint", "overload", "turns", "memory", "gpu"),
)

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
parser.add_argument("--seconds", type=int, default=4, help="length of each burst of load")
parser.add_argument("--models", type=Path, default=demo_store().root, help="default: the demo")
for task in TASKS:
    parser.add_argument(f"--{task}", type=Path, metavar="FILE", help="rows for your own model")
parser.add_argument("--chart", type=Path, metavar="SVG", help="draw the comparison of servers")
options = parser.parse_args()

workloads = [Workload(task, options.models, getattr(options, task)) for task in TASKS]
for name in options.only:
    results = import_module(f"benchmarks.{name}").measure(workloads, options.seconds)
    if options.chart and name == "serving":
        draw_chart(results, options.chart)
