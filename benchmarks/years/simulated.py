"""Simulated workforces, whose next year can be drawn again and again."""

from datetime import date
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.years.runs import Model, judged
from tests.support.workforces import LAST_DAY, Workforce

YEARS, DRAWS = 6, 2000
SHOCK_SIZES, HEAD_COUNTS = (0.1, 0.2, 0.3), (800, 4000)
ABOUT_NINE_IN_TEN, TOTALS_MARGIN = (0.85, 0.95), 0.1
DATES = ["--snapshot-date", "day", "--hired", "hire_date"]
EXITS, ON_THE_DAY = ["--exited", "exit_date"], ["--as-of", str(LAST_DAY)]
UNEVEN_ROSTERS = [date(2023, 1, 31), date(2023, 10, 31), LAST_DAY]


def measure_coverage(data: Path) -> bool:
    print("| Shock | Lasts | People | Held, overall | By team |\n|--:|---|--:|--:|--:|")
    held = []
    for seed, (size, lasting, people) in enumerate(
        product(SHOCK_SIZES, (False, True), HEAD_COUNTS)
    ):
        held.append(_coverage(size, people, seed, lasting=lasting))
        lasts = "For good" if lasting else "A year"
        print(
            f"| {size} | {lasts} | {people:,} | {held[-1][0]:.0%} | {held[-1][1]:.0%} |", flush=True
        )
    overall, by_team = np.mean(held, axis=0)
    print(f"| Mean | | | {overall:.0%} | {by_team:.0%} |")
    low, high = ABOUT_NINE_IN_TEN
    return judged(
        {
            f"holds {low:.0%} to {high:.0%} of the time overall": low <= overall <= high,
            "and by team": low <= by_team <= high,
        }
    )


def measure_horizons(data: Path) -> bool:
    print("| Rosters | Months | Expected | True | Error |\n|---|--:|--:|--:|--:|")
    workforce = Workforce(5000, np.zeros(YEARS), seed=0)
    tables = {
        "Yearly, with exit dates": (workforce.rosters(), EXITS, (3, 6, 12)),
        "Three uneven, without": (workforce.rosters(UNEVEN_ROSTERS).drop("exit_date"), [], (12,)),
    }
    errors = []
    for name, (table, exits, horizons) in tables.items():
        with TemporaryDirectory() as scratch:
            model = Model(Path(scratch), table, *DATES, *exits)
            for months in horizons:
                answer = model.forecast(model.table, *ON_THE_DAY, "--horizon", f"{months}m")
                expected = answer["overall"]["expected_leavers"]
                truth = workforce.true_risk(months).sum()
                errors.append(expected / truth - 1)
                print(f"| {name} | {months} | {expected:.0f} | {truth:.0f} | {errors[-1]:+.1%} |")
    return judged({f"every total within {TOTALS_MARGIN:.0%}": max(np.abs(errors)) <= TOTALS_MARGIN})


def _coverage(size: float, people: int, seed: int, *, lasting: bool) -> tuple[float, float]:
    """How often the interval holds next year's count, overall and for a team."""
    random = np.random.default_rng(seed)
    shocks = random.normal(0, size, YEARS)
    shocks = shocks.cumsum() if lasting else shocks
    workforce = Workforce(people, shocks, seed)
    with TemporaryDirectory() as scratch:
        model = Model(Path(scratch), workforce.rosters(), *DATES, *EXITS)
        answer = model.forecast(model.table, *ON_THE_DAY, "--group-by", "team")

    next_shocks = random.normal(shocks[-1] if lasting else 0, size, (DRAWS, 1))
    left = random.random((DRAWS, people)) < workforce.true_risk(12, next_shocks)
    teams = workforce.employed(LAST_DAY)["team"]

    def held(figures: dict, members: pl.Series) -> float:
        (low, high), counts = figures["interval"], left[:, members.to_numpy()].sum(axis=1)
        return np.mean((low <= counts) & (counts <= high))

    by_team = [held(group, teams == group["group"]) for group in answer["groups"]]
    return held(answer["overall"], teams.is_not_null()), np.mean(by_team)
