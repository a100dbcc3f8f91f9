"""How each person's score has moved since the last run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import polars as pl
from sqlalchemy import Engine

from staffcast.bundle.manifest import BANDS
from staffcast.bundle.store import ModelStore
from staffcast.decisions.runs.scoring import warn
from staffcast.errors import StaffcastError
from staffcast.inference.model import LoadedModel
from staffcast.intake.options import IntakeOptions
from staffcast.ledger.runs import Run, Score, latest_run, scores_of
from staffcast.tables.table import Table


@dataclass(frozen=True)
class LastRun:
    run: Run
    scores: Mapping[str, Score]
    # Where the model has changed since: what the last one makes of each person today.
    rescored: pl.DataFrame | None

    @classmethod
    def find(
        cls,
        engine: Engine,
        store: ModelStore,
        model: LoadedModel,
        table: Table,
        options: IntakeOptions,
    ) -> Self | None:
        run = latest_run(engine, model.manifest.task, before=options.day)
        if run is None:
            return None
        same_model = run.digest == model.bundle.digest
        rescored = None if same_model else _rescored(store, model, run, table, options)
        return cls(run, scores_of(engine, run), rescored)


def with_changes(table: pl.DataFrame, model: LoadedModel, last: LastRun | None) -> pl.DataFrame:
    """Someone who was not in the last run has no change, and is newly high if they are high."""
    scores = last.scores if last else {}
    before = pl.DataFrame(
        {
            "employee_id": pl.Series(list(scores), dtype=pl.String),
            "previous": pl.Series([each.probability for each in scores.values()], dtype=pl.Float64),
            "previous_band": pl.Series([each.band for each in scores.values()], dtype=pl.String),
        }
    )
    table = table.join(before, on="employee_id", how="left", maintain_order="left")

    def newly(band: str) -> pl.Expr:
        moved = (pl.col("band") == band) & pl.col("previous_band").ne_missing(band)
        return pl.when(moved, pl.col("employee_id").is_not_null(), last is not None).then(
            pl.lit("yes")
        )

    # A band means the same at every horizon, and a probability does not.
    comparable = last is not None and last.run.horizon_months == model.months
    change = pl.when(comparable).then(pl.col("probability") - pl.col("previous")).round(6)
    table = table.with_columns(change=change, newly_high=newly("high"))
    if model.manifest.task == "performance":
        table = table.with_columns(newly_low=newly("low"))
    if last is None or last.rescored is None:
        return table
    table = table.join(last.rescored, on="employee_id", how="left", maintain_order="left")
    own_change = (
        pl.when(pl.col("band").is_not_null()).then(pl.col("rescored") - pl.col("previous")).round(6)
    )
    table = table.with_columns(change_by_previous_model=own_change)
    only_now = pl.col("newly_high").is_not_null() & (pl.col("rescored_band") != "high")
    return warn(table, only_now, f"Version {last.run.version} would not have put them as high.")


def notes_on_changes(model: LoadedModel, last: LastRun | None) -> list[str]:
    if last is None:
        return []
    run, notes = last.run, []
    if run.digest != model.bundle.digest:
        notes.append(
            f"The run of {run.as_of} used another model, version {run.version}. Part of each "
            "change is the model's, and not the person's."
        )
    if run.horizon_months != model.months:
        notes.append(f"The run of {run.as_of} had another horizon, so only bands are compared.")
    return notes


def _rescored(
    store: ModelStore, model: LoadedModel, run: Run, table: Table, options: IntakeOptions
) -> pl.DataFrame | None:
    try:
        earlier = LoadedModel(store.open(model.manifest.task, run.version), "cpu")
        if earlier.bundle.digest != run.digest:
            return None
        roster = earlier.intake.table(table, options)
    except StaffcastError:  # it has been deleted, or needs columns that are no longer exported
        return None
    earlier = earlier.at_horizon(run.horizon_months, options.day)
    probabilities = earlier.probabilities(roster.matrix)
    columns = {
        "employee_id": pl.Series(roster.ids.at(roster.people)).cast(pl.String),
        "rescored": probabilities,
        "rescored_band": pl.Series(BANDS)[earlier.verdicts(probabilities)[1]],
    }
    return pl.DataFrame(columns).unique("employee_id")
