"""Runs a paper's methods on each split of each table, and tabulates the paired differences."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np
from scipy.stats import sem
from sklearn.metrics import accuracy_score, roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.accuracy import TARGET
from benchmarks.harness import print_table
from staffcast.cpus import available_cpus
from staffcast.tables.reader import read_table
from staffcast_training.columns.options import DataOptions
from staffcast_training.prepare import prepare


class Score(NamedTuple):
    auc: float
    accuracy: float
    columns: int


def score(test, probabilities, columns=None):
    accuracy = accuracy_score(test.outcome, probabilities >= 0.5)
    return Score(roc_auc_score(test.outcome, probabilities), accuracy, columns or len(test.fields))


def read_examples(path):
    task = path.name.partition("-")[0]
    return prepare(task, read_table(path), DataOptions(target=TARGET), "default").examples


def read_suite(suite, task):
    paths = sorted(suite.glob(f"{task}-*.train.csv"))
    return {path.name.partition(".")[0]: read_examples(path) for path in paths}


def compare(title, tables, methods, splits):
    """`methods(examples, seed)` gives {group: {method: Score}}. Each group's first is its base."""
    with ProcessPoolExecutor(
        available_cpus(), get_context("spawn"), threadpool_limits, (1,)
    ) as pool:
        running = {
            name: [pool.submit(methods, examples, seed) for seed in range(splits)]
            for name, examples in tables.items()
        }
        for name, futures in running.items():
            results = [future.result() for future in futures]
            for group in results[0]:
                _show(f"{title}, {name}: {group}", [result[group] for result in results])


def _show(title, splits):
    scores = {method: np.array([split[method] for split in splits]) for method in splits[0]}
    base, rows = next(iter(scores.values())), []
    for method, values in scores.items():
        (auc, accuracy, columns), gaps = values.mean(axis=0), values[:, 0] - base[:, 0]
        gap = f"{gaps.mean():+.3f} ± {sem(gaps):.3f}" if values is not base else ""
        rows.append((method, f"{auc:.3f}", gap, f"{accuracy:.1%}", f"{columns:.1f}"))
    print_table(title, ("Method", "AUC", "Change ± standard error", "Accuracy", "Columns"), rows)
