"""Training and forecasting through the command line, as a user would."""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import polars as pl


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


class Model:
    """Trained on `table`. Its files are kept in `folder`."""

    def __init__(self, folder: Path, table: pl.DataFrame | Path, *options: str | Path) -> None:
        self._folder, self.table = folder, table
        if isinstance(table, pl.DataFrame):
            self.table = folder / "table.parquet"
            table.write_parquet(self.table)
        started, cpu_before = time.perf_counter(), _cpu_seconds()
        self._run("train", "attrition", self.table, *options)
        self.cost = Cost(time.perf_counter() - started, _cpu_seconds() - cpu_before)
        self.manifest = json.loads((folder / "attrition/1/manifest.json").read_text())

    def scores(self, table: Path, *options: str | Path) -> pl.DataFrame:
        """A row for each of the table's."""
        self._run("score", "attrition", table, "--out", self._folder / "scores.parquet", *options)
        return pl.read_parquet(self._folder / "scores.parquet")

    def forecast(self, table: Path, *options: str | Path) -> dict:
        return json.loads(self._run("forecast", table, "--json", *options))

    def _run(self, *arguments: str | Path) -> str:
        command = [sys.executable, "-m", "staffcast", *arguments, "--models", self._folder]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def judged(bars: dict[str, bool]) -> bool:
    """Print whether each bar was met."""
    print()
    for bar, met in bars.items():
        print(f"- {'met' if met else 'MISSED'}: {bar}", flush=True)
    return all(bars.values())


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
