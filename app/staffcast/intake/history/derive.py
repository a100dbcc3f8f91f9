"""From a recipe, the tables and who was employed when, to the derived columns."""

from collections.abc import Mapping, Sequence

import polars as pl

from staffcast.bundle.history import HistoryRecipe
from staffcast.errors import Choice, InputError
from staffcast.intake.history.given import GivenTable, recognise
from staffcast.intake.history.measures import Measures
from staffcast.intake.history.rows import read_rows
from staffcast.intake.history.staff import Staff
from staffcast.values.dates import DateOrder

GivenByName = dict[
    str, list[GivenTable]
]  # by the table's name in training; one may come as several


def sort_out(recipe: HistoryRecipe, given: Sequence[GivenTable]) -> tuple[GivenByName, list[str]]:
    """Which table each one is, and a warning for any that the model never saw."""
    parts: GivenByName = {table.name: [] for table in recipe.tables}
    warnings = []
    for part in given:
        if table := recognise(part, recipe.tables):
            parts[table.name].append(part)
        elif not part.is_sheet:
            warnings.append(f"History table {part.name} is not used: training had none like it.")
    needed = recipe.columns_needed()
    if missing := [t for t in recipe.tables if t.name in needed and not parts[t.name]]:
        listed = "; ".join(f"{table.name} ({', '.join(table.headers)})" for table in missing)
        raise InputError(
            f"These history tables are needed, and were not given: {listed}. Give each with "
            "--history FILE (in an upload, a part named `history`; in Python, history=[...]).",
            choice=Choice("history", [table.name for table in missing]),
        )
    return parts, warnings


def read_history(
    recipe: HistoryRecipe, parts: GivenByName, staff: Staff, order: DateOrder | None = None
) -> dict[str, pl.DataFrame]:
    """The rows of each table that the recipe needs. `order` overrules that of training."""
    needed, tables = recipe.columns_needed(), {}
    for table in recipe.tables:
        if table.name in needed:
            orders = dict.fromkeys(table.dating, order) if order else table.date_orders
            told = table.model_copy(update={"date_orders": orders})
            tables[table.name] = read_rows(told, parts[table.name], needed[table.name], staff)
    return tables


def derive(recipe: HistoryRecipe, tables: Mapping[str, pl.DataFrame], staff: Staff) -> pl.DataFrame:
    """A column for each of the recipe's inputs, and a row for each of the staff's cases."""
    measures = Measures(tables, staff)
    return pl.DataFrame({each.header: measures.take(each.derivation) for each in recipe.inputs})
