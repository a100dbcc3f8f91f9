"""What history costs when it has little or nothing to add."""

from datetime import date
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.years.payrolls import AUTOGLUON, trial
from benchmarks.years.runs import judged

MOST_LOSS = 0.003
NOISE_COLUMNS, NOISE_ROWS_A_PERSON = 6, 10


def measure(data: Path) -> bool:
    units = pl.read_parquet(data / "years/police-units.parquet")
    tables = {"units": units, "noise": _noise(units["person_id"].unique(maintain_order=True))}
    print("| Police, date | AUC | With their units | With noise |\n|---|--:|--:|--:|")
    rows = []
    for day in (day for name, day in AUTOGLUON if name == "police"):
        rows.append([trial(data, "police", day).auc])
        for name, table in tables.items():
            with TemporaryDirectory() as scratch:
                _known_on(day, table).write_parquet(path := Path(scratch, f"{name}.parquet"))
                rows[-1].append(trial(data, "police", day, ["--history", path]).auc)
        print(f"| {day} |", *(f"{auc:.4f} |" for auc in rows[-1]), flush=True)
    plain, *with_history = map(mean, zip(*rows, strict=True))
    print("| Mean |", *(f"{auc:.4f} |" for auc in (plain, *with_history)))
    return judged({f"neither costs over {MOST_LOSS}": plain - min(with_history) <= MOST_LOSS})


def _known_on(day: date, table: pl.DataFrame) -> pl.DataFrame:
    ends = pl.col("^end_date$")
    return table.filter(pl.col("start_date") <= day).with_columns(pl.when(ends <= day).then(ends))


def _noise(people: pl.Series) -> pl.DataFrame:
    random, rows = np.random.default_rng(0), len(people) * NOISE_ROWS_A_PERSON
    return pl.DataFrame(
        {
            "person_id": people.gather(random.integers(len(people), size=rows)),
            "start_date": np.datetime64("2010-01-01") + random.integers(14 * 365, size=rows),
            "site": random.choice(["North", "South", "East", "West"], rows),
            **{f"measure_{n}": random.normal(50, 10, rows).round(1) for n in range(NOISE_COLUMNS)},
        }
    )
