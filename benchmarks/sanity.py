"""Noise columns and shuffled outcomes: `python -m benchmarks.sanity SUITE_DIR`."""

import argparse
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.accuracy import TARGET, measure

NOISY_TABLE = "attrition-kaggle"
SHUFFLED_TABLES = ("attrition-kaggle", "performance-airline")
NOISE_COLUMNS, FEWEST_DROPPED, MOST_AUC_LOST = 20, 18, 0.003


def with_noise(path, seed):
    """The table, with columns of decimals, levels and categories that mean nothing."""
    table, random = pl.read_csv(path), np.random.default_rng(seed)
    kinds = (
        lambda: random.normal(size=table.height).round(2),
        lambda: random.integers(1, 6, table.height),
        lambda: random.choice(list("abcdef"), table.height),
    )
    return table.with_columns(
        pl.Series(f"noise_{number}", kinds[number % len(kinds)]())
        for number in range(NOISE_COLUMNS)
    )


def drops_noise(suite, folder):
    for seed, part in enumerate(("train", "test")):
        name = f"{NOISY_TABLE}.{part}.csv"
        with_noise(suite / name, seed).write_csv(folder / name)
    clean, noisy = (measure(place, NOISY_TABLE) for place in (suite, folder))
    dropped = NOISE_COLUMNS - sum(
        name.startswith("noise") for name in noisy.manifest.selected_columns
    )
    print(
        f"{NOISY_TABLE}: {dropped} of {NOISE_COLUMNS} noise columns dropped. "
        f"AUC {noisy.auc:.4f}, against {clean.auc:.4f} without them."
    )
    return dropped >= FEWEST_DROPPED and clean.auc - noisy.auc <= MOST_AUC_LOST


def admits_no_skill(suite, folder, table):
    shuffled = pl.read_csv(suite / f"{table}.train.csv").with_columns(pl.col(TARGET).shuffle(0))
    shuffled.write_csv(folder / f"{table}.train.csv")
    shutil.copyfile(suite / f"{table}.test.csv", folder / f"{table}.test.csv")
    result = measure(folder, table)
    print(f"{table}, outcomes shuffled: {result.verdict}.")
    return not result.manifest.evaluation.has_skill


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path, metavar="SUITE_DIR")
    suite = parser.parse_args().suite
    with TemporaryDirectory() as scratch:
        passed = [drops_noise(suite, Path(scratch))]
        passed += [admits_no_skill(suite, Path(scratch), table) for table in SHUFFLED_TABLES]
    sys.exit(not all(passed))
