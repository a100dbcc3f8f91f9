"""Whether the tables hold enough for derived inputs to mean what they meant in training."""

from collections.abc import Mapping
from datetime import date

import polars as pl

from staffcast.bundle.history import HistoryRecipe
from staffcast.errors import InputError
from staffcast.intake.history.staff import Staff
from staffcast.values.horizons import add_months

_TEAM_EXITS = ("team_exits", "team_exit_rate")
_COMPARING = ("against_peers", "team_mean", "team_size", *_TEAM_EXITS)
_LEAST_SILENCE = 45  # days


def require_colleagues(
    recipe: HistoryRecipe, tables: Mapping[str, pl.DataFrame], staff: Staff, day: date
) -> None:
    """Peers and teams are counted from the main table, so a part of it gives wrong inputs."""
    for name, rows in tables.items():
        if rows.height and not rows["owner"].count():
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


def staleness(recipe: HistoryRecipe, tables: Mapping[str, pl.DataFrame], day: date) -> list[str]:
    """A warning for each table that has been silent for longer than it ever was."""
    warnings = []
    for name in recipe.columns_needed():
        days = tables[name].select(pl.col("day").filter(pl.col("day") <= day).unique().sort())
        if days.is_empty():
            warnings.append(f"History table {name} has no row up to {day}.")
            continue
        pause = days.select(pl.col("day").diff().tail(1000).max().dt.total_days()).item() or 0
        last = days["day"][-1]
        if (day - last).days > max(1.1 * pause, _LEAST_SILENCE):
            warnings.append(
                f"History table {name} ends on {last}, long before {day}, so it reads as if "
                "nothing had happened since. Export it again, or give the export's day as --as-of."
            )
    return warnings
