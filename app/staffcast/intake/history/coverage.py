"""Whether the tables hold enough for derived inputs to mean what they meant in training."""

from collections.abc import Mapping
from datetime import date

import polars as pl

from staffcast.bundle.history import HistoryRecipe, HistoryTable
from staffcast.errors import InputError
from staffcast.intake.history.staff import Staff
from staffcast.values.horizons import add_months

_TEAM_EXITS = ("team_exits", "team_exit_rate")
_COMPARING = ("against_peers", "team_mean", "team_size", *_TEAM_EXITS)
_LEAST_SILENCE, _LONG_ENOUGH = 45, 3 * 365  # days
_RECENT_DATES = 200  # whose longest pause tells how long a table may be silent


def require_enough(
    recipe: HistoryRecipe, tables: Mapping[str, pl.DataFrame], staff: Staff, day: date
) -> None:
    """Peers and teams are counted from the main table, so a part of it gives wrong inputs."""
    if not staff.cases["employed"].any():
        return
    for name, rows in tables.items():
        if _days_until(rows, day).is_empty():
            raise InputError(
                f"History table {name} has no row dated up to {day}. Export it again, or give a "
                "later --as-of."
            )
        if not rows["owner"].count():
            raise InputError(
                f"History table {name} holds none of the main table's ids. Export both with the "
                "same ids."
            )
    for derived in recipe.inputs:
        if derived.derivation.measure not in _COMPARING:
            continue
        for name in derived.tables:
            recent = tables[name].filter(pl.col("day").is_between(add_months(day, -12), day))
            if recent["owner"].null_count() > recent.height / 2:
                raise InputError(
                    f"The input '{derived.header}' compares people with their colleagues, but most "
                    f"people in {name} are not in the main table. Give the whole roster, and pick "
                    "people from the result."
                )
        if derived.derivation.measure in _TEAM_EXITS and staff.exits.is_empty():
            raise InputError(
                f"The input '{derived.header}' counts recent leavers, and the main table has no "
                "exit dates. Export the roster with leavers included."
            )


def gaps(recipe: HistoryRecipe, tables: Mapping[str, pl.DataFrame], day: date) -> list[str]:
    """A warning for each needed table that begins too late or ends too early."""
    needed = recipe.columns_needed()
    found = {t.name: _gap(t, tables[t.name], day) for t in recipe.tables if t.name in needed}
    return [f"History table {name} {gap}" for name, gap in found.items() if gap]


def stopped_on(rows: pl.DataFrame, day: date, least_days: int) -> date | None:
    """The last row's date, if by the day the table has been silent for longer than is its habit."""
    days = _days_until(rows, day)
    pauses = days.diff().dt.total_days().drop_nulls().tail(_RECENT_DATES)
    longest = max(1.1 * max(pauses, default=0), least_days)
    return days[-1] if len(days) and (day - days[-1]).days > longest else None


def _gap(table: HistoryTable, rows: pl.DataFrame, day: date) -> str | None:
    days = _days_until(rows, day)
    if last := stopped_on(rows, day, _LEAST_SILENCE):
        return (
            f"ends on {last}, long before {day}, so it reads as if nothing had happened since. "
            "Export it again, or give the export's day as --as-of."
        )
    if len(days) and (days[-1] - days[0]).days < min(table.days_covered / 2, _LONG_ENOUGH):
        return (
            f"begins on {days[0]}, far later than in training, so earlier changes are missed. "
            "Export the whole history, and not only the latest rows."
        )
    return None


def _days_until(rows: pl.DataFrame, day: date) -> pl.Series:
    days = rows["day"].unique().sort()
    return days.filter(days <= day)
