"""The tables that an HR system would export about a synthetic workforce, on any month's end."""

from collections import defaultdict
from copy import deepcopy
from datetime import date

import numpy as np
import polars as pl

from staffcast.values.horizons import add_months
from staffcast_training.synthetic_hr.workforce import Workforce

FIRST_EXPORT, LATER_EXPORT = date(2024, 12, 31), date(2026, 1, 31)
HISTORY_TABLES = ("jobs", "pay", "reviews", "survey", "overtime")
TRAINING_OPTIONS = (
    *("--hired", "hire_date", "--exited", "exit_date"),
    *("--exit-reason", "exit_reason", "--resignation", "Resigned"),
)

_FOUNDED = date(2010, 12, 31)
_KEPT_SINCE = date(2018, 12, 31)  # as in a real system, older leavers and scores are deleted
_DAY = pl.col("day")


class HrSystem:
    def __init__(self, posts: int, seed: int, changed_after: date | None = None) -> None:
        """About `posts` people are employed at a time. Their reasons to leave may change."""
        self._seed, self._changed_after = seed, changed_after or date.max
        self._posts = posts
        recorded = defaultdict(list)
        workforce = Workforce(posts, _FOUNDED, seed)
        while workforce.day < LATER_EXPORT:
            for table, rows in workforce.next_month(changed=workforce.day >= self._changed_after):
                recorded[table].append(rows)
        self._tables = {table: pl.concat(pieces) for table, pieces in recorded.items()}

    def export(self, day: date) -> dict[str, pl.DataFrame]:
        """The `roster` and each of HISTORY_TABLES, with what was known on the day."""
        deleted = self._tables["exits"].filter(_DAY <= _KEPT_SINCE)
        known = {
            name: rows.filter(day >= _DAY)
            .join(deleted, on="person", how="anti")
            .sort("person", "day")
            for name, rows in self._tables.items()
        }
        exits = known["exits"].select("person", exit_date="day", exit_reason="reason")
        hires = known["jobs"].filter(event="Hire").select("person", hire_date="day")
        roster = self._people().join(hires, on="person").join(exits, on="person", how="left")
        recent = {name: rows.filter(_DAY > _KEPT_SINCE) for name, rows in known.items()}
        quarter = pl.format("{}-Q{}", _DAY.dt.year(), _DAY.dt.quarter())
        tables = {
            "roster": roster.sort("person"),
            "jobs": _with_end_dates(known["jobs"], exits),
            "pay": known["pay"].rename({"day": "effective_date"}).cast({"salary": pl.Int64}),
            "reviews": recent["reviews"].rename({"day": "review_date"}),
            "survey": recent["survey"].rename({"day": "survey_date"}),
            "overtime": recent["overtime"].with_columns(day=quarter).rename({"day": "quarter"}),
        }
        return {
            name: table.select(
                _code("SYN-", "person", 5).alias("employee_id"), pl.exclude("person")
            )
            for name, table in tables.items()
        }

    def true_risks(self, day: date, months: int = 12, reruns: int = 100) -> pl.DataFrame:
        """Each `employee_id`'s `risk` of resigning, from reruns that start at a month's end."""
        workforce = Workforce(self._posts, _FOUNDED, self._seed)
        self._run(workforce, day)
        resignations = np.zeros(self._posts)
        for rerun in range(reruns):
            future = deepcopy(workforce)
            future.rng = np.random.default_rng([self._seed, rerun + 1])
            while future.day < add_months(day, months):
                self._run(future, add_months(future.day, 1))
                resignations += future.resigned & (future.person == workforce.person)
        risks = pl.DataFrame({"person": workforce.person, "risk": resignations / reruns})
        return risks.filter(~workforce.vacant).select(
            "risk", employee_id=_code("SYN-", "person", 5)
        )

    def _run(self, workforce: Workforce, until: date) -> None:
        while workforce.day < until:
            list(workforce.next_month(changed=workforce.day >= self._changed_after))

    def _people(self) -> pl.DataFrame:
        """Drawn independently of everything else, so a sound model shows no bias on them."""
        rng, count = np.random.default_rng(self._seed), self._tables["jobs"]["person"].n_unique()
        people = {
            "person": np.arange(1, count + 1),
            "gender": rng.choice(["Female", "Male"], count),
            "birth_year": rng.integers(1962, 1993, count),
        }
        name = _code("Synthetic Person ", "person", 1).alias("name")
        return pl.DataFrame(people).select("person", name, "gender", "birth_year")


def _with_end_dates(jobs: pl.DataFrame, exits: pl.DataFrame) -> pl.DataFrame:
    """Each row lasts until the next one or the exit. The current row is open."""
    before_next = _DAY.shift(-1).over("person") - pl.duration(days=1)
    return jobs.join(exits, on="person", how="left", maintain_order="left").select(
        "person",
        _DAY.alias("start_date"),
        pl.coalesce(before_next, "exit_date", date(9999, 12, 31)).alias("end_date"),
        "event",
        "department",
        _code("L", "level", 1),
        "office",
        _code("T", "team", 3),
        _code("M", "manager_id", 4),
    )


def _code(prefix: str, column: str, digits: int) -> pl.Expr:
    return (prefix + pl.col(column).cast(pl.String).str.zfill(digits)).alias(column)
