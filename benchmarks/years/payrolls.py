"""Real payrolls: train on what was known on a roster's day, and compare with the year after."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import polars as pl
from sklearn.metrics import roc_auc_score

from benchmarks.years.runs import Cost, Model, judged
from staffcast.values.horizons import add_months

# Quoted from one run of AutoGluon 1.6.3, with five folds by person and 100 s.
AUTOGLUON = {
    ("police", date(2020, 12, 31)): 0.7329,
    ("police", date(2021, 12, 31)): 0.7379,
    ("police", date(2022, 12, 31)): 0.7747,
    ("state-police", date(2020, 8, 31)): 0.6634,
    ("state-police", date(2021, 8, 31)): 0.6190,
    ("city", date(2015, 6, 30)): 0.7157,
    ("city", date(2016, 6, 30)): 0.7233,
}
LEAST_MEAN_AUC, AUC_MARGIN, MOST_INTERVAL_SCORE, MOST_SECONDS = 0.715, 0.005, 1.1, 90
DAY, EXITED = pl.col("snapshot_date"), pl.col("exit_date")


class Result(NamedTuple):
    auc: float
    actual: int
    expected: float
    interval: tuple[int, int]
    cost: Cost

    @property
    def interval_score(self) -> float:
        """The width, plus 20 times any miss, over the actual count."""
        low, high = self.interval
        return (high - low + 20 * max(0, low - self.actual, self.actual - high)) / self.actual


def trial(data: Path, name: str, day: date, extra: Sequence[str | Path] = ()) -> Result:
    """`extra` options, such as --history FILE, go to every command."""
    table = pl.read_parquet(data / "years" / f"{name}.parquet")
    known, roster = table.filter(day >= DAY), table.filter(day == DAY)
    if "exit_date" in table.columns:
        left = (roster["exit_date"] <= add_months(day, 12)).fill_null(False)
        exit_columns = pl.col("^exit_.*$")
        known = known.with_columns(pl.when(day >= EXITED).then(exit_columns))
    else:
        still_there = table.filter(add_months(day, 12) == DAY)["person_id"]
        left = ~roster["person_id"].is_in(still_there.implode())
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        model = Model(folder, known, *_options(table), *extra)
        known.filter(day == DAY).write_parquet(staff := folder / "staff.parquet")
        options = ["--as-of", str(day), *extra]
        scores = model.scores(staff, *options)["probability"]
        overall = model.forecast(staff, *options)["overall"]
    scored = scores.is_not_null()
    auc = roc_auc_score(left.filter(scored), scores.filter(scored))
    return Result(auc, left.sum(), overall["expected_leavers"], overall["interval"], model.cost)


def measure(data: Path) -> bool:
    print("| Table, date | Left | Expected (interval) | Score | AUC | AutoGluon | CPU, s |")
    print("|---|--:|---|--:|--:|--:|--:|")
    results = {}
    for (name, day), theirs in AUTOGLUON.items():
        result = results[name, day] = trial(data, name, day)
        low, high = result.interval
        print(
            f"| {name}, {day} | {result.actual:,} | {result.expected:,.0f} ({low:,} to {high:,}) "
            f"| {result.interval_score:.2f} | {result.auc:.4f} | {theirs:.4f} "
            f"| {result.cost.cpu_seconds:.0f} |",
            flush=True,
        )
    auc = mean(result.auc for result in results.values())
    score = mean(result.interval_score for result in results.values())
    print(f"| Mean | | | {score:.2f} | {auc:.4f} | {mean(AUTOGLUON.values()):.4f} | |")
    worst = min(results[case].auc - theirs for case, theirs in AUTOGLUON.items())
    return judged(
        {
            f"a mean AUC of {LEAST_MEAN_AUC} or more": auc >= LEAST_MEAN_AUC,
            f"no date over {AUC_MARGIN} below AutoGluon": worst >= -AUC_MARGIN,
            f"a mean interval score of {MOST_INTERVAL_SCORE} or less": score <= MOST_INTERVAL_SCORE,
        }
    )


def measure_time(data: Path) -> bool:
    print("| Whole table | Training, s | CPU, s | Dates back-tested |\n|---|--:|--:|--:|")
    slowest = 0.0
    for name in dict.fromkeys(name for name, _ in AUTOGLUON):
        table = pl.read_parquet(data / "years" / f"{name}.parquet")
        with TemporaryDirectory() as scratch:
            model = Model(Path(scratch), table, *_options(table))
        (seconds, cpu_seconds), dates = model.cost, len(model.manifest["back_test"])
        print(f"| {name} | {seconds:.0f} | {cpu_seconds:.0f} | {dates} |", flush=True)
        slowest = max(slowest, seconds)
    return judged({f"each trains within {MOST_SECONDS} s": slowest <= MOST_SECONDS})


def _options(table: pl.DataFrame) -> list[str]:
    exits = ["--exited", "exit_date"] if "exit_date" in table.columns else []
    return ["--snapshot-date", "snapshot_date", "--hired", "hire_date", *exits]
