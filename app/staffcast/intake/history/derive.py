"""From a recipe, the tables and who was employed when, to the derived columns."""

from collections.abc import Mapping, Sequence

import polars as pl

from staffcast.bundle.history import HistoryRecipe
from staffcast.errors import InputError
from staffcast.intake.history.given import GivenTable, recognise
from staffcast.intake.history.measures import Measures
from staffcast.intake.history.rows import read_rows
from staffcast.intake.history.staff import Staff


def read_history(
    recipe: HistoryRecipe, given: Sequence[GivenTable], staff: Staff
) -> dict[str, pl.DataFrame]:
    """The rows of each table that the recipe needs. One table may come as several files."""
    needed = recipe.columns_needed()
    recognised = [(part, recognise(part, recipe.tables)) for part in given]
    parts = {
        table.name: [part for part, known in recognised if known is table]
        for table in recipe.tables
    }
    tables = [table for table in recipe.tables if table.name in needed]
    if missing := [table for table in tables if not parts[table.name]]:
        listed = "; ".join(f"{table.name} ({', '.join(table.headers)})" for table in missing)
        raise InputError(
            f"The model needs history tables that were not given: {listed}. Give each with "
            "--history FILE (in an upload, a `history` part; in Python, history=[...])."
        )
    return {t.name: read_rows(t, parts[t.name], needed[t.name], staff) for t in tables}


def derive(recipe: HistoryRecipe, tables: Mapping[str, pl.DataFrame], staff: Staff) -> pl.DataFrame:
    """A column for each of the recipe's inputs, and a row for each of the staff's cases."""
    measures = Measures(tables, staff)
    return pl.DataFrame({each.header: measures.take(each.derivation) for each in recipe.inputs})
