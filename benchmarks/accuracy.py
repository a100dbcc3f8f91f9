"""Accuracy on the six suite tables, beside AutoGluon: `python -m benchmarks.accuracy SUITE_DIR`.

Each NAME.train.csv goes through `staffcast train`, and NAME.test.csv through the serving predictor.
"""

import argparse
import subprocess
import sys
import time
from itertools import product
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sklearn.metrics import brier_score_loss, roc_auc_score

import staffcast
from staffcast.bundle.manifest import Manifest
from staffcast.inference.predictor import Predictor
from staffcast.tables.reader import read_table
from staffcast.tasks import TASKS, Task

TARGET = "outcome"
AUC_MARGIN, BRIER_MARGIN, MOST_SECONDS = 0.005, 0.03, 90

# (ROC AUC, Brier score)
AUTOGLUON = {
    "attrition-kaggle": (0.9866, 0.0137),
    "attrition-ibm": (0.7850, 0.1088),
    "attrition-walmart": (0.5097, 0.2457),
    "performance-airline": (0.9797, 0.0549),
    "performance-turkiye": (0.9147, 0.1177),
    "performance-walmart": (0.6053, 0.2314),
}
METHOD = (
    "AutoGluon's figures are quoted, not measured in this run. They come from one run of "
    "AutoGluon 1.6.3 on the same splits, bagging LightGBM, CatBoost, XGBoost, forests and a linear "
    "model over five folds, with no neural models."
)


class Result(NamedTuple):
    table: str
    auc: float
    brier: float
    seconds: float
    manifest: Manifest

    @property
    def verdict(self) -> str:
        return self.manifest.evaluation.verdict.partition(".")[0]

    @property
    def missed(self) -> list[str]:
        auc, brier = AUTOGLUON[self.table]
        bars = {
            "AUC": self.auc >= auc - AUC_MARGIN,
            "Brier": self.brier <= brier * (1 + BRIER_MARGIN),
            "time": self.seconds <= MOST_SECONDS,
        }
        return [name for name, met in bars.items() if not met]


def trained(task: Task, source: Path, *options: str) -> Predictor:
    with TemporaryDirectory() as models:
        command = [sys.executable, "-m", "staffcast", "train", task, source, "--models", models]
        subprocess.run([*command, *options], check=True, stdout=subprocess.DEVNULL)
        return staffcast.load(task, models=models)


def measure(suite: Path, table: str, recipe: str = "default", seed: int = 0) -> Result:
    options = ["--target", TARGET, "--recipe", recipe, "--seed", str(seed)]
    started = time.perf_counter()
    predictor = trained(table.partition("-")[0], suite / f"{table}.train.csv", *options)
    seconds = time.perf_counter() - started
    test = read_table(suite / f"{table}.test.csv").frame
    outcome = test[TARGET].cast(int)
    scores = predictor.predict(test, include_leavers=True)["probability"]
    auc, brier = roc_auc_score(outcome, scores), brier_score_loss(outcome, scores)
    return Result(table, auc, brier, seconds, predictor.manifest)


def show_row(result: Result) -> None:
    auc, brier = AUTOGLUON[result.table]
    bars = f"missed: {', '.join(result.missed)}" if result.missed else "met"
    print(
        f"| {result.table} | {result.auc:.4f} | {auc:.4f} | {result.brier:.4f} | {brier:.4f} "
        f"| {result.seconds:.0f} | {result.verdict} | {bars} |",
        flush=True,
    )


def show_mean(task: str, results: list[Result]) -> bool:
    """Whether the task's mean AUC reaches AutoGluon's on the same tables."""
    ours = mean(result.auc for result in results)
    theirs = mean(AUTOGLUON[result.table][0] for result in results)
    met = "met" if ours >= theirs else "missed"
    print(f"| {task}, mean of {len(results)} | {ours:.4f} | {theirs:.4f} | | | | | {met} |")
    return ours >= theirs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path, metavar="SUITE_DIR")
    parser.add_argument("--table", action="append", choices=AUTOGLUON, help="only these tables")
    parser.add_argument("--recipe", choices=["default", "paper"], default="default")
    parser.add_argument("--task", choices=TASKS, help="only this task's tables")
    parser.add_argument("--seed", type=int, nargs="+", default=[0], help="a run for each")
    arguments = parser.parse_args()

    print("| Table | AUC | AutoGluon | Brier | AutoGluon | Training, s | Verdict | Bars |")
    print("|---|--:|--:|--:|--:|--:|---|---|")
    results = []
    tables = [
        name for name in arguments.table or AUTOGLUON if name.startswith(arguments.task or "")
    ]
    for table, seed in product(tables, arguments.seed):
        results.append(measure(arguments.suite, table, arguments.recipe, seed))
        show_row(results[-1])
    by_task = {task: [each for each in results if each.table.startswith(task)] for task in TASKS}
    means_met = [show_mean(task, own) for task, own in by_task.items() if own]
    print(
        f"\nBars: each task's mean AUC at or above AutoGluon's; on every table, an AUC at most "
        f"{AUC_MARGIN} below it, a Brier score at most {BRIER_MARGIN:.0%} above it, and training "
        f"within {MOST_SECONDS} s, report included.\n\n{METHOD}"
    )
    sys.exit(not all(means_met) or any(result.missed for result in results))


if __name__ == "__main__":
    main()
