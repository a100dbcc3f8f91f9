"""How many of a workforce are expected to leave, overall and by group."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from staffcast.analysis.forecast import withholding
from staffcast.analysis.forecast.intervals import CONFIDENCE, Labels, leaver_intervals
from staffcast.analysis.forecast.withholding import (
    People,
    head_count,
    members,
    showable,
)
from staffcast.errors import InputError
from staffcast.inference.predictor import Predictor
from staffcast.intake.roster import Roster, Skipped
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.odds import Floats
from staffcast.values.words import fold, is_blank

_NO_HORIZON = "The training data had no dates, so this forecast does not say by when they leave."


class HighPerformers(BaseModel):
    rated: int = Field(description="People whose records carry the performance model's inputs.")
    at_high_risk: int = Field(description="Of those: likely to meet goals, and in the high band.")


class Figures(BaseModel):
    people: int
    expected_leavers: float
    expected_share: float
    interval: tuple[int, int] = Field(
        description="The fewest and the most leavers that are likely."
    )
    high_performers: HighPerformers | None = None


class Group(Figures):
    group: str | None = Field(description="Null for people whose value is blank.")


class Withheld(Figures):
    groups: int = Field(description="How many groups these figures pool.")


class Forecast(BaseModel):
    overall: Figures
    group_by: str | None
    groups: list[Group] = Field(description="The highest share first.")
    withheld: Withheld | None
    confidence: float = CONFIDENCE
    outcome: str
    horizon: str
    model: dict[str, int | bool]
    columns: list[str] = Field(description="What `group_by` may name.")
    skipped: Skipped
    warnings: list[str]


def forecast(
    attrition: Predictor,
    staff: Roster,
    group_by: str | None = None,
    performance: Predictor | None = None,
) -> Forecast:
    ids = [None if each is None else str(each) for each in staff.ids.at(staff.people)]
    safe = withholding.enough_people(ids)
    if not safe(np.arange(len(ids))):
        needs = f"A forecast needs at least {SMALLEST_GROUP} people, and has {head_count(ids)}."
        raise InputError(" ".join([needs, *staff.skipped().warnings()]))
    names, labels = _groups(staff, attrition, group_by)
    everyone = np.arange(len(labels))
    shown = sorted(showable(members(labels, everyone), safe))
    # Withheld groups are pooled, under the label after the last shown one.
    labels = np.where(np.isin(labels, shown), np.searchsorted(shown, labels), len(shown))

    probabilities = attrition.probabilities(staff.matrix)
    [overall] = _figures(attrition, staff, probabilities, np.zeros_like(labels))
    parts = _figures(attrition, staff, probabilities, labels) if group_by else []
    warnings = _warnings(attrition, ids, staff)
    if performance and (ratings := performance.intake.same_people(staff)):
        rated, likely = _likely_to_perform(performance, ratings, staff)
        counted = likely & (probabilities >= attrition.cutoffs.high)
        if safe(rated):
            overall["high_performers"] = _high_performers(rated, counted)
            warnings += [f"Performance model: {each}" for each in performance.manifest.warnings]
        teams = members(labels, rated)
        for label in showable(teams, safe, hidden=[len(shown)]) if parts and safe(rated) else ():
            parts[label]["high_performers"] = _high_performers(teams[label], counted)

    groups = [Group(group=names[at], **part) for at, part in zip(shown, parts, strict=False)]
    pool = parts[len(shown) :]
    return Forecast(
        overall=Figures(**overall),
        group_by=group_by,
        groups=sorted(groups, key=lambda group: -group.expected_share),
        withheld=Withheld(groups=len(names) - len(shown), **pool[0]) if pool else None,
        outcome=attrition.manifest.outcome.replace(attrition.manifest.horizon, attrition.horizon),
        horizon=attrition.horizon,
        model=attrition.model,
        columns=staff.source.headers,
        skipped=staff.skipped(),
        warnings=warnings,
    )


def _groups(
    staff: Roster, predictor: Predictor, group_by: str | None
) -> tuple[list[str | None], Labels]:
    """Each group's name as first written, in folded order, and each person's group."""
    if not group_by:
        return [None], np.zeros_like(staff.people)
    inputs = staff.source.layout.inputs.get(predictor.intake.name_of(group_by) or "")
    cells = staff.column(inputs[0] if inputs else group_by, "The column to group by")
    values = [cells.values[code] for code in cells.codes.tolist()]
    keys = {value: "" if is_blank(value) else fold(value) for value in values}
    names = {key: str(value).strip() if key else None for value, key in reversed(keys.items())}
    numbers = {key: number for number, key in enumerate(sorted(names))}
    return [names[key] for key in numbers], np.array([numbers[keys[value]] for value in values])


def _figures(
    predictor: Predictor, staff: Roster, probabilities: Floats, labels: Labels
) -> list[dict[str, Any]]:
    intervals = leaver_intervals(
        predictor.manifest.summary, staff.matrix, probabilities, labels, months=predictor.months
    )
    totals = np.bincount(labels).tolist(), np.bincount(labels, probabilities).tolist()
    return [
        {
            "people": people,
            "expected_leavers": round(expected, 2),
            "expected_share": round(expected / people, 4),
            "interval": interval,
        }
        for people, expected, interval in zip(*totals, intervals.tolist(), strict=True)
    ]


def _likely_to_perform(
    performance: Predictor, ratings: Roster, staff: Roster
) -> tuple[People, NDArray[np.bool_]]:
    """The staff who have every rating, and (staff,) whether each is likely to meet their goals."""
    likely = performance.probabilities(ratings.matrix) >= performance.manifest.cutoffs.yes
    rated = np.flatnonzero(np.isin(staff.people, ratings.people))
    return rated, np.isin(staff.people, ratings.people[likely])


def _high_performers(rated: People, counted: NDArray[np.bool_]) -> HighPerformers:
    return HighPerformers(rated=len(rated), at_high_risk=int(counted[rated].sum()))


def _warnings(predictor: Predictor, ids: list[str | None], staff: Roster) -> list[str]:
    manifest = predictor.manifest
    found = predictor.warnings + staff.skipped().warnings()
    if manifest.horizon_months is None:
        found.append(_NO_HORIZON)
    if repeats := len(ids) - head_count(ids):
        found.append(f"Rows that repeat an employee id: {repeats:,}. Each counts as a person.")
    unusual = predictor.encoder.unusual(staff.matrix).sum(axis=0).tolist()
    return found + [
        f"{field.name} is blank, unseen or far outside the training range for {count:,} people."
        for field, count in zip(manifest.inputs, unusual, strict=True)
        if count >= SMALLEST_GROUP
    ]
