"""How many of a workforce are expected to leave, overall and by group."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from staffcast.analysis.forecast import withholding
from staffcast.analysis.forecast.intervals import CONFIDENCE, Labels, leaver_intervals
from staffcast.analysis.forecast.withholding import (
    HidesEveryone,
    People,
    head_count,
    members,
    showable,
)
from staffcast.analysis.workforce import Readable, Skipped, Workforce, employee_ids, still_employed
from staffcast.errors import InputError
from staffcast.inference.predictor import Predictor
from staffcast.schema.fields import keys_of
from staffcast.schema.records import id_text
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
    workforce: Workforce,
    group_by: str | None = None,
    performance: Predictor | None = None,
    *,
    may_score: bool = True,
) -> Forecast:
    """Unless the caller `may_score` individuals anyway, copies of a record count as one person."""
    staff = still_employed(workforce, attrition)
    sent = employee_ids(workforce, attrition)
    ids = [id_text(sent[row]) if sent else None for row in staff.rows.tolist()]
    safe = _privacy_rule(staff, ids, may_score=may_score)
    names, labels = _groups(workforce, attrition, group_by, staff.rows)
    everyone = np.arange(len(labels))
    shown = sorted(showable(members(labels, everyone), safe))
    # Withheld groups are pooled, under the label after the last shown one.
    labels = np.where(np.isin(labels, shown), np.searchsorted(shown, labels), len(shown))

    probabilities = attrition.probabilities(staff.matrix)
    [overall] = _figures(attrition, staff, probabilities, np.zeros_like(labels))
    parts = _figures(attrition, staff, probabilities, labels) if group_by else []
    warnings = _warnings(attrition, ids, staff)
    if performance and workforce.carries(performance):
        rated, likely = _likely_to_perform(performance, workforce, staff)
        counted = likely & (probabilities >= attrition.manifest.cutoffs.high)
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
        outcome=attrition.manifest.outcome,
        horizon=attrition.manifest.horizon,
        model=attrition.model,
        columns=workforce.headers(),
        skipped=staff.skipped,
        warnings=warnings,
    )


def _privacy_rule(staff: Readable, ids: list[str | None], *, may_score: bool) -> HidesEveryone:
    everyone = np.arange(len(staff.rows))
    enough = withholding.enough_people(ids)
    if not enough(everyone):
        needs = f"A forecast needs at least {SMALLEST_GROUP} people, and has {head_count(ids)}."
        raise InputError(" ".join([needs, *staff.skipped.warnings()]))
    if may_score:
        return enough
    varied = withholding.enough_different_people(staff.matrix)
    if not varied(everyone):
        raise InputError(
            f"A forecast needs at least {SMALLEST_GROUP} different records, with no one record "
            "making up more than half. Send more people, or use a key with the score scope."
        )
    return lambda people: enough(people) and varied(people)


def _groups(
    workforce: Workforce, predictor: Predictor, group_by: str | None, rows: People
) -> tuple[list[str | None], Labels]:
    """Each group's name as first written, in folded order, and each person's group."""
    if not group_by:
        return [None], np.zeros_like(rows)
    spellings = [
        keys_of(field) for field in predictor.manifest.inputs if group_by in keys_of(field)
    ]
    column = workforce.column(group_by, *(key for keys in spellings for key in keys))
    if column is None:
        raise InputError("The column to group by is not in the data. Check its spelling.")
    # True and 1 would be one key of a dict.
    values = [str(v) if type(v) is bool else v for v in map(column.__getitem__, rows.tolist())]
    keys = {value: "" if is_blank(value) else fold(value) for value in values}
    names = {key: str(value).strip() if key else None for value, key in reversed(keys.items())}
    numbers = {key: number for number, key in enumerate(sorted(names))}
    return [names[key] for key in numbers], np.array([numbers[keys[value]] for value in values])


def _figures(
    predictor: Predictor, staff: Readable, probabilities: Floats, labels: Labels
) -> list[dict[str, Any]]:
    intervals = leaver_intervals(predictor.manifest.summary, staff.matrix, probabilities, labels)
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
    performance: Predictor, workforce: Workforce, staff: Readable
) -> tuple[People, NDArray[np.bool_]]:
    """The staff who have every rating, and (staff,) whether each is likely to meet their goals."""
    ratings = workforce.encode(performance)
    likely = performance.probabilities(ratings.matrix) >= performance.manifest.cutoffs.yes
    rated = np.flatnonzero(np.isin(staff.rows, ratings.rows))
    return rated, np.isin(staff.rows, ratings.rows[likely])


def _high_performers(rated: People, counted: NDArray[np.bool_]) -> HighPerformers:
    return HighPerformers(rated=len(rated), at_high_risk=int(counted[rated].sum()))


def _warnings(predictor: Predictor, ids: list[str | None], staff: Readable) -> list[str]:
    manifest = predictor.manifest
    found = manifest.warnings + staff.skipped.warnings()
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
