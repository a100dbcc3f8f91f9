"""History tables for tests: tiny ones by hand, and the synthetic system in another's clothes."""

from datetime import date
from functools import cache

import numpy as np
import polars as pl

from staffcast.bundle.history import (
    Derivation,
    DerivedInput,
    HistoryRecipe,
    HistorySource,
    HistoryTable,
)
from staffcast.intake.history.derive import derive, read_history, sort_out
from staffcast.intake.history.given import open_tables
from staffcast.intake.history.staff import Staff
from staffcast.schema.fields import Number
from staffcast_training.synthetic_hr.system import FIRST_EXPORT, HrSystem

JOBS = {"id": pl.String, "hired": pl.Date, "exited": pl.Date, "resigned": pl.Boolean}


def frame(text):
    """A table from lines of comma-separated cells."""
    lines = "\n".join(line.strip() for line in text.strip().splitlines())
    return pl.read_csv(lines.encode(), infer_schema=False)


def table(rows, name="t", numbers=(), **settings):
    """How to read `rows`, whose id is `id` and whose date is `day`."""
    fields = {h: Number(name=h, header=h, low=-1e9, high=1e9, decimal=".") for h in numbers}
    settings = {"id": "id", "dated": "day", "numbers": fields} | settings
    return HistoryTable(name=name, headers=tuple(rows.columns), **settings)


def how(measure, column=None, *, only=None, groups=(), **settings):
    source = HistorySource(table="t", column=column, only=only)
    teams = tuple(HistorySource(table="t", column=group) for group in groups)
    counts_people = measure in ("team_size", "team_exits", "team_exit_rate")
    return Derivation(
        measure=measure, source=None if counts_people else source, groups=teams, **settings
    )


def staff(jobs, days):
    """Everyone in `jobs`, which are (id, hired, exited, resigned), on each of the days."""
    jobs = pl.DataFrame(jobs, JOBS, orient="row")
    cases = jobs.join(pl.DataFrame({"day": days}), how="cross", maintain_order="left_right")
    employed = (pl.col("hired") <= pl.col("day")) & (pl.col("exited") > pl.col("day")).fill_null(
        True
    )
    cases = cases.group_by("id", "day", maintain_order=True).agg(employed=employed.any())
    return Staff(cases, jobs)


def derived(reading, rows, derivations, people):
    inputs = [
        DerivedInput(header=str(at), meaning="", derivation=d) for at, d in enumerate(derivations)
    ]
    recipe = HistoryRecipe(tables=[reading], inputs=inputs)
    parts, _ = sort_out(recipe, open_tables([rows]))
    return derive(recipe, read_history(recipe, parts, people), people)


@cache
def export(posts=500):
    return HrSystem(posts, seed=1).export(FIRST_EXPORT)


def write(tables, folder):
    folder.mkdir(exist_ok=True)
    for name, rows in tables.items():
        rows.write_csv(folder / f"{name}.csv")
    return {name: folder / f"{name}.csv" for name in tables}


def other_system(tables, seed=0):
    """The same people with other headers, other ways of dating rows, and the usual traps."""
    rng = np.random.default_rng(seed)
    people = tables["roster"]
    others = {
        "EmpJob": _job_records(tables["jobs"], people),
        "compensation": _pay_components(tables["pay"], rng),
        "time_off": _absences(tables["overtime"], people, rng),
        "pulse": _answers(tables["survey"], rng),
    }
    shuffled = {name: t.sample(fraction=1, shuffle=True, seed=seed) for name, t in others.items()}
    return {"roster": people, **shuffled}


def _days(count):
    return pl.duration(days=count)


def _job_records(jobs, people):
    """Month-first dates, rows for notice and for the exit, and a flag on the current row."""
    last = jobs.unique("employee_id", keep="last").join(
        people.drop_nulls("exit_date"), on="employee_id"
    )
    notice = last.with_columns(
        start_date=pl.col("exit_date") - _days(30), event=pl.lit("Letter in")
    )
    notice = notice.filter(pl.col("start_date") > pl.col("hire_date"))
    exits = last.with_columns(start_date=pl.col("exit_date") + _days(1), event=pl.lit("TER"))
    rows = pl.concat([jobs, notice.select(jobs.columns), exits.select(jobs.columns)])
    rows = rows.sort("employee_id", "start_date").join(
        people, on="employee_id", maintain_order="left"
    )
    following = pl.col("start_date").shift(-1).over("employee_id")
    return rows.select(
        userId="employee_id",
        startDate=pl.col("start_date").dt.to_string("%m/%d/%Y"),
        endDate=(following - _days(1)).fill_null(date(9999, 12, 31)).dt.to_string("%m/%d/%Y"),
        seqNumber=pl.int_range(1, pl.len() + 1).over("employee_id", "start_date"),
        lastModifiedOn=following.fill_null(pl.col("start_date")),
        isLatest=following.is_null(),
        event="event",
        businessUnit="department",
        payGrade=pl.col("level").str.slice(1),
        supervisor=pl.format("Synthetic Manager{}", pl.col("manager_id")),
        sex="gender",
    )


def _pay_components(pay, rng):
    """A row for each component, recorded some days after it took effect."""
    entered = pl.col("effective_date") + _days(pl.Series(rng.integers(0, 20, pay.height)))
    pay = pay.with_columns(created_at=entered)
    parts = {"Base": pl.col("salary"), "Travel": pl.Series(rng.integers(600, 2000, pay.height))}
    return pl.concat(
        pay.select(
            "effective_date",
            "created_at",
            worker="employee_id",
            component=pl.lit(name),
            amount=pl.format("${}", amount),
        )
        for name, amount in parts.items()
    )


def _absences(overtime, people, rng):
    """Those who are overworked are absent more often."""
    counts = rng.poisson(overtime["overtime_hours"].to_numpy() ** 2 / 600)
    rows = overtime[np.repeat(np.arange(overtime.height), counts)]
    year, quarter = (pl.col("quarter").str.slice(*at).cast(pl.Int32) for at in ((0, 4), (6, 1)))
    first = pl.date(year, 3 * quarter - 2, 1) + _days(pl.Series(rng.integers(0, 85, rows.height)))
    kinds = rng.choice(
        ["Unplanned", "Training", "Maternity leave"], rows.height, p=[0.8, 0.18, 0.02]
    )
    return rows.select(
        staff_no="employee_id",
        first_day=first,
        last_day=first + _days(pl.Series(rng.integers(0, 5, rows.height))),
        kind=pl.Series(kinds),
    )


def _answers(survey, rng):
    """A row for each question, dated by its month."""
    scores = {
        "Recommend": pl.col("engagement"),
        "Canteen": pl.Series(rng.integers(0, 11, len(survey))),
    }
    return pl.concat(
        survey.select(
            respondent="employee_id",
            wave=pl.col("survey_date").dt.to_string("%b %Y"),
            question=pl.lit(question),
            answer=score.cast(pl.Float64),
        )
        for question, score in scores.items()
    )
