"""A run's scores in figures, none of which describes fewer than five people."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import polars as pl
from pydantic import BaseModel

from staffcast.analysis.forecast.groups import GroupColumn, Groups
from staffcast.analysis.forecast.results import BLANK, Forecast
from staffcast.analysis.forecast.withholding import enough_people, members, showable
from staffcast.decisions.runs.changes import LastRun
from staffcast.inference.model import LoadedModel
from staffcast.intake.roster import Roster
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.wording import count_of

_DECIMALS = 3


class Totals(BaseModel):
    """What the log keeps of each run, for the trend.

    It has no groups: two runs' figures for a small one would give away whoever came or went.
    """

    as_of: date
    version: int
    horizon_months: int | None
    people: int
    mean_probability: float | None
    high: int | None
    newly_high: int | None
    interval: tuple[int, int] | None  # of the leavers


class GroupMean(BaseModel):
    name: str
    people: int
    mean_probability: float


def totals_of(
    model: LoadedModel,
    day: date,
    scores: pl.DataFrame,
    forecast: Forecast | None,
    last: LastRun | None,
) -> Totals:
    probabilities = scores["probability"].drop_nulls().to_numpy()
    enough = len(probabilities) >= SMALLEST_GROUP
    return Totals(
        as_of=day,
        version=model.bundle.version,
        horizon_months=model.months,
        people=len(probabilities),
        mean_probability=round(float(probabilities.mean()), _DECIMALS) if enough else None,
        high=int((scores["band"] == "high").sum()) if enough else None,
        newly_high=scores["newly_high"].count() if enough and last else None,
        interval=forecast.overall.interval if forecast else None,
    )


def group_means(roster: Roster, scores: pl.DataFrame, group_by: Sequence[str]) -> list[GroupMean]:
    """What stands in for a forecast, for performance. The highest first, and then the pool."""
    probabilities = scores["probability"].drop_nulls().to_numpy()
    if not group_by or len(probabilities) < SMALLEST_GROUP:
        return []
    columns = [GroupColumn.of(name, roster.column(name, "--group-by")) for name in group_by]
    groups, everyone = Groups.of(columns, len(probabilities)), np.arange(len(probabilities))
    people = members(groups.labels, everyone)
    shown = showable(people, enough_people(everyone))

    def mean(name: str, theirs: Sequence[int]) -> GroupMean:
        chances = np.concatenate([probabilities[people[group]] for group in theirs])
        rounded = round(float(chances.mean()), _DECIMALS)
        return GroupMean(name=name, people=len(chances), mean_probability=rounded)

    means = [mean(groups.name(group) or BLANK, [group]) for group in sorted(shown)]
    means.sort(key=lambda each: -each.mean_probability)
    if pooled := sorted(people.keys() - shown):
        means.append(mean(f"Pooled: {count_of(len(pooled), 'group')}", pooled))
    return means
