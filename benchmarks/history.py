"""History tables: accuracy against known risks, the cost of useless history, and scale."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import print_table, run
from staffcast_training.synthetic_hr import system
from tests.support.history import other_system, write
from tests.support.server import STAFFCAST

HRIS_DAY = "2025-12-31"
HRIS_OPTIONS = (
    *("--hired", "Hire Date", "--exited", "Termination Date"),
    *("--exit-reason", "Termination Reason", "--resignation", "Resigned"),
)


def tables(paths):
    """The roster, and --history for each other table."""
    history = [path for name, path in paths.items() if name != "roster"]
    return [paths["roster"], *(part for path in history for part in ("--history", path))]


def train(paths, options, folder):
    return run(*STAFFCAST, "train", "attrition", *tables(paths), *options, "--models", folder / "m")


def score(paths, day, folder):
    options = ("--as-of", day, "--models", folder / "m", "--out", folder / "scores.parquet")
    return run(*STAFFCAST, "score", "attrition", *tables(paths), *options)


def against_the_truth(name, paths, options, day, truth, folder):
    """`truth` has each `employee_id`'s `risk`."""
    training = train(paths, options, folder)
    score(paths, day, folder)
    both = pl.read_parquet(folder / "scores.parquet").join(truth, on="employee_id")
    correlation = np.corrcoef(both["probability"], both["risk"])[0, 1]
    excess = both["probability"].sum() / both["risk"].sum() - 1
    return name, f"{both.height:,}", f"{correlation:.3f}", f"{excess:+.1%}", training


def accuracy(data, scratch):
    paths = {path.stem: path for path in sorted((data / "hris" / HRIS_DAY).glob("*.csv"))}
    truth = pl.read_csv(data / "hris" / f"truth-{HRIS_DAY}.csv", infer_schema=False)
    truth = truth.select(employee_id="Employee ID", risk=pl.col("true_p").cast(float))
    rows = [against_the_truth("hris", paths, HRIS_OPTIONS, HRIS_DAY, truth, scratch)]

    hr, day, folder = system.HrSystem(3000, seed=1), system.FIRST_EXPORT, scratch / "other"
    paths, truth = write(other_system(hr.export(day)), folder), hr.true_risks(day, reruns=300)
    rows.append(against_the_truth("other", paths, system.TRAINING_OPTIONS, day, truth, folder))
    headings = ("System", "People", "Correlation with the truth", "Total", "Training")
    print_table("Against the true risks", headings, rows)


def scale(_, scratch):
    day = system.FIRST_EXPORT
    train(
        write(system.HrSystem(2000, seed=0).export(day), scratch), system.TRAINING_OPTIONS, scratch
    )
    rows = []
    for posts in (10_000, 100_000):
        export = system.HrSystem(posts, seed=0).export(day)
        count = sum(export[name].height for name in system.HISTORY_TABLES)
        rows.append((f"{posts:,}", f"{count:,}", score(write(export, scratch), day, scratch)))
    print_table("`score` with history", ("People", "History rows", "Time and memory"), rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, scale)}
    parser = argparse.ArgumentParser("python -m benchmarks.history", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds hris/ and years/")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](arguments.data, Path(folder))
