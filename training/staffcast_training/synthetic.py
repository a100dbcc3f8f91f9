"""A seeded, synthetic workforce. Nobody in it exists, and its true probabilities are known."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

from staffcast.values.dates import DAYS_PER_YEAR
from staffcast.values.odds import Floats
from staffcast.values.words import snake_case
from staffcast_training.columns.attributes import ATTRIBUTES

PERFORMANCE_TARGET = "met_goals"
ATTRITION_TARGET = "left"
EXPORT_DATE = date(2025, 12, 31)  # of the dated table

_RECORDED_YEARS = 8  # the dated table holds leavers from this far back
_EARLY_YEARS, _EARLY_RISK = 2, 2.0  # new hires leave twice as fast
_SAMENESS = 0.55, 0.55, 0.63  # how far a rating follows the person, its group, and chance

# Department: share of staff, pay at level 1, and the log of its relative risk.
_DEPARTMENTS = {
    "Customer Support": (0.20, 36_000, 0.5),
    "Engineering": (0.24, 62_000, -0.1),
    "Finance": (0.08, 52_000, -0.4),
    "Marketing": (0.09, 48_000, 0.0),
    "Operations": (0.17, 40_000, -0.2),
    "People": (0.05, 45_000, -0.3),
    "Sales": (0.17, 44_000, 0.4),
}


def performance_table(rows: int, seed: int) -> pl.DataFrame:
    """The paper's 22 ratings, and whether each person met their goals."""
    rng = np.random.default_rng(seed)
    person = rng.normal(size=rows)
    ratings, level = {}, {}
    for group, attributes in ATTRIBUTES.items():
        trait = rng.normal(size=rows)
        for attribute in attributes:
            latent = np.dot(_SAMENESS, [person, trait, rng.normal(size=rows)])
            ratings[snake_case(attribute)] = np.rint(3.2 + latent).clip(1, 5).astype(np.int64)
        level[group] = np.mean([ratings[snake_case(name)] for name in attributes], axis=0) - 3.2
    logit = (
        1.0
        + 2.0 * np.minimum(level["Capability"], level["Conscientiousness"])  # both are needed
        + 1.0 * level["Achievement"]
        + 0.4 * level["Emotion"]
        + 0.6 * (np.minimum(ratings["experience"], 4) - 3)  # helps, up to a point
        + 0.5 * (ratings["learning"] - 3) * (ratings["experience"] <= 2)  # a quick study
        - 1.4 * (ratings["confidence"] - ratings["logic"] >= 2)  # overconfidence
        - 1.4 * (ratings["dedication"] >= 4) * (ratings["stress_tolerance"] <= 2)  # burnout
    )
    outcome = {PERFORMANCE_TARGET: _yes_no(rng.random(rows) < 1 / (1 + np.exp(-logit)))}
    return pl.DataFrame({"employee_id": _ids(rows), **ratings, **_protected(rng, rows), **outcome})


def attrition_table(rows: int, seed: int) -> pl.DataFrame:
    """One row a person as of one day, and whether they left in the year after."""
    rng = np.random.default_rng(seed)
    tenure = rng.gamma(1.5, 3.2, rows).clip(0.1, 35).round(1)
    waiting = np.minimum(tenure, rng.gamma(2, 1.4, rows)).round(1)
    staff = _staff(rng, rows).with_columns(tenure_years=tenure, years_since_promotion=waiting)
    overlooked = (waiting >= 3) & (staff["performance_rating"].to_numpy() >= 4)
    chance = 1 - (1 - true_risk(staff, tenure)) ** np.where(overlooked, 4, 1)
    left = {ATTRITION_TARGET: _yes_no(rng.random(rows) < chance)}
    return staff.hstack(pl.DataFrame(_protected(rng, rows) | left))


# The tables with an outcome column, and its name, by task.
LABELLED = {
    "performance": (performance_table, PERFORMANCE_TARGET),
    "attrition": (attrition_table, ATTRITION_TARGET),
}


def dated_table(rows: int, seed: int) -> pl.DataFrame:
    """Hire and exit dates as exported on EXPORT_DATE. Exits follow `true_risk`.

    As in a real export, those who left long ago have been deleted.
    """
    rng = np.random.default_rng(seed)
    hires = 4 * rows + 100  # enough to fill the table after that deletion
    staff = _staff(rng, hires)
    since_hire = rng.uniform(0, 20, hires)
    # Invert the cumulative hazard at a unit exponential draw.
    exposure = rng.exponential(size=hires) / _yearly_hazard(staff)
    served = np.maximum(exposure / _EARLY_RISK, exposure - (_EARLY_RISK - 1) * _EARLY_YEARS)
    since_exit = since_hire - served
    dates = {"hire_date": _years_ago(since_hire), "exit_date": _years_ago(since_exit)}
    table = staff.hstack(pl.DataFrame(_protected(rng, hires) | dates))
    table = table.with_columns(pl.when(pl.Series(since_exit >= 0)).then("exit_date"))
    kept = table.filter(since_exit < _RECORDED_YEARS).head(rows)
    return kept.with_columns(employee_id=_ids(rows))


def true_risk(staff: pl.DataFrame, tenure: Floats, years: float = 1) -> Floats:
    """P(leaves within `years`) = 1 - exp(-hazard * (E(tenure + years) - E(tenure))).

    E(t) is the time served, with the early years counted `_EARLY_RISK` times over.
    """

    def exposure(served: Floats) -> Floats:
        return served + (_EARLY_RISK - 1) * np.minimum(served, _EARLY_YEARS)

    return -np.expm1(-_yearly_hazard(staff) * (exposure(tenure + years) - exposure(tenure)))


def _yearly_hazard(staff: pl.DataFrame) -> Floats:
    satisfaction = pl.col("satisfaction").fill_null(6.5)
    hours, pay = pl.col("weekly_hours"), pl.col("pay_vs_market")
    by_department = {name: risk for name, (_, _, risk) in _DEPARTMENTS.items()}
    log_hazard = (
        pl.col("department").replace_strict(by_department)
        + 0.55 * (6.5 - satisfaction).clip(-1, 4)
        + 0.16 * (hours - 44).clip(0, 12)
        + 0.9 * ((hours < 36) & (pl.col("projects") <= 2))  # too little to do
        + 7.0 * (0.97 - pay).clip(0, 0.2)
        + 0.9 * ((pay < 0.95) & (pl.col("performance_rating") >= 4))  # good, and underpaid
        + 0.025 * (pl.col("commute_minutes") - 30).clip(0, 50) * (pl.col("remote") == "no")
        - 0.15 * (pl.col("job_level") - 2)
    )
    return staff.select(0.028 * log_hazard.exp()).to_series().to_numpy()


def _staff(rng: np.random.Generator, rows: int) -> pl.DataFrame:
    """Training hours, team size and office have no bearing on who leaves."""
    shares, base_pay, _ = np.array(list(_DEPARTMENTS.values())).T
    department = rng.choice(len(shares), rows, p=shares)
    level = 1 + rng.binomial(4, 0.28, rows)
    pay = rng.normal(1, 0.09, rows).clip(0.7, 1.3).round(2)
    projects = 1 + rng.binomial(6, 0.4, rows)
    hours = rng.normal(33 + 2.4 * projects, 3.8).clip(24, 65).round()
    satisfaction = rng.normal(7 - 0.1 * np.maximum(hours - 42, 0) + 3 * (pay - 1), 1.7)
    answered = rng.random(rows) > 0.04
    columns = {
        "employee_id": _ids(rows),
        "department": np.array(list(_DEPARTMENTS))[department],
        "job_level": level,
        "salary": (base_pay[department] * 1.25 ** (level - 1) * pay).round(-2).astype(np.int64),
        "pay_vs_market": pay,
        "weekly_hours": hours.astype(np.int64),
        "projects": projects,
        "satisfaction": np.where(answered, satisfaction.clip(1, 10).round(1), np.nan),
        "performance_rating": 1 + rng.binomial(4, 0.56, rows),
        "commute_minutes": rng.gamma(3, 11, rows).clip(5, 120).astype(np.int64),
        "remote": _yes_no(rng.random(rows) < 0.3),
        "training_hours": rng.poisson(rng.gamma(3, 7, rows)),
        "team_size": 3 + rng.poisson(5, rows),
        "office": _pick(rng, rows, ["Central", "East", "North", "West"], [0.4, 0.2, 0.2, 0.2]),
    }
    return pl.DataFrame(columns, nan_to_null=True)


def _protected(rng: np.random.Generator, rows: int) -> dict[str, pl.Series]:
    """Drawn independently of everything else, so a sound model shows no bias on them."""
    ethnicities = ["Asian", "Black", "Hispanic", "Two or more", "White"]
    bands = ["Under 30", "30 to 39", "40 to 49", "50 and over"]
    return {
        "gender": _pick(rng, rows, ["Female", "Male"], [0.48, 0.52]),
        "ethnicity": _pick(rng, rows, ethnicities, [0.16, 0.14, 0.17, 0.05, 0.48]),
        "age_band": _pick(rng, rows, bands, [0.24, 0.33, 0.25, 0.18]),
    }


def _pick(
    rng: np.random.Generator, rows: int, labels: Sequence[str], shares: Sequence[float]
) -> pl.Series:
    return pl.Series(labels).gather(rng.choice(len(labels), rows, p=shares))


def _yes_no(flags: NDArray[np.bool_]) -> pl.Series:
    return pl.Series(["no", "yes"]).gather(flags.astype(np.int64))


def _ids(rows: int) -> pl.Series:
    return "SYN-" + pl.int_range(1, rows + 1, eager=True).cast(pl.String).str.zfill(5)


def _years_ago(years: Floats) -> pl.Series:
    days = (years.clip(0) * DAYS_PER_YEAR).astype("timedelta64[D]")
    return pl.Series(np.datetime64(EXPORT_DATE) - days)
