"""Noise, shuffled outcomes and a known hazard: `python -m benchmarks.sanity SUITE_DIR`."""

import argparse
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.accuracy import TARGET, measure, trained
from staffcast.values.dates import DAYS_PER_YEAR
from staffcast_training import synthetic

NOISY_TABLE = "attrition-kaggle"
SHUFFLED_TABLES = ("attrition-kaggle", "performance-airline")
NOISE_COLUMNS, FEWEST_DROPPED, MOST_AUC_LOST = 20, 18, 0.003
DATED_PEOPLE, MOST_RISK_ERROR = 20_000, 0.03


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


def matches_a_known_hazard(folder):
    """Trains on a synthetic export with dates, and scores a fresh workforce whose risk is known."""
    synthetic.dated_table(DATED_PEOPLE, seed=1).write_csv(folder / "dated.csv")
    today = synthetic.EXPORT_DATE
    dates = ["--hired", "hire_date", "--exited", "exit_date", "--as-of", str(today)]
    predictor = trained("attrition", folder / "dated.csv", *dates)
    staff = synthetic.dated_table(DATED_PEOPLE, seed=2).filter(pl.col("exit_date").is_null())
    tenure = (today - staff["hire_date"]).dt.total_days().to_numpy() / DAYS_PER_YEAR
    truth = synthetic.true_risk(staff, tenure)
    given = predictor.predict(staff, as_of=today)["probability"].to_numpy()
    worst = max(
        abs(np.mean(tenth)) for tenth in np.array_split((given - truth)[given.argsort()], 10)
    )
    print(
        f"Known hazard: mean {given.mean():.3f} against a true {truth.mean():.3f}. "
        f"A person is off by {np.abs(given - truth).mean():.3f}; the worst tenth by {worst:.3f}."
    )
    return worst <= MOST_RISK_ERROR


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path, metavar="SUITE_DIR")
    suite = parser.parse_args().suite
    with TemporaryDirectory() as scratch:
        passed = [drops_noise(suite, Path(scratch))]
        passed += [admits_no_skill(suite, Path(scratch), table) for table in SHUFFLED_TABLES]
        passed += [matches_a_known_hazard(Path(scratch))]
    sys.exit(not all(passed))
