"""How many of a workforce are expected to leave, overall and by group."""

from collections.abc import Sequence

import numpy as np

from staffcast.analysis.forecast.amounts import read_amounts
from staffcast.analysis.forecast.figures import ScoredStaff
from staffcast.analysis.forecast.groups import GroupColumn, Groups
from staffcast.analysis.forecast.results import BLANK, Figures, Forecast, GroupFigures, Withheld
from staffcast.analysis.forecast.withholding import enough_people, members, showable
from staffcast.errors import InputError
from staffcast.inference.predictor import Predictor
from staffcast.intake.roster import Roster
from staffcast.intake.snapshots import number_people
from staffcast.schema.fields import Number
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.odds import Floats
from staffcast.values.wording import count_of

MOST_GROUP_COLUMNS = 8

_NO_HORIZON = "The training data had no dates, so this forecast does not say by when they leave."
_TOTAL_WITHHELD = "A total is left out where it could give one person's amount away."


def forecast(
    attrition: Predictor,
    staff: Roster,
    group_by: str | Sequence[str] | None = None,
    performance: Predictor | None = None,
    *,
    summed: str | None = None,
) -> Forecast:
    """Several `group_by` columns make a group of each combination. `summed` names a column too."""
    persons = number_people(staff.ids.hashes())[staff.people]
    if (head_count := len(np.unique(persons))) < SMALLEST_GROUP:
        needs = f"A forecast needs at least {SMALLEST_GROUP} people, and has {head_count}."
        raise InputError(" ".join([needs, *staff.skipped().warnings()]))
    names = _distinct(group_by)
    groups = Groups.of(_group_columns(attrition, staff, names), len(persons))
    scored = ScoredStaff(
        attrition=attrition,
        matrix=staff.matrix,
        persons=persons,
        probabilities=attrition.probabilities(staff.matrix),
        amounts=_amounts(attrition, staff, summed) if summed else None,
        meets_goals=_meets_goals(performance, staff) if performance else None,
    )
    [overall] = scored.figures(np.zeros_like(groups.labels))
    shown, pool = _by_group(scored, groups) if names else ([], None)

    warnings = _warnings(attrition, staff, head_count)
    if scored.amounts is not None:
        warnings += _warnings_on_totals(scored.amounts, [overall, *shown, pool])
    if performance and overall.high_performers:
        warnings += [f"Performance model: {each}" for each in performance.manifest.warnings]
    return Forecast(
        overall=overall,
        group_by=names[0] if len(names) == 1 else names or None,
        groups=sorted(shown, key=lambda group: -group.expected_share),
        withheld=pool,
        sum=summed,
        outcome=attrition.outcome,
        as_of=staff.day,
        horizon=attrition.horizon,
        model=attrition.model,
        columns=staff.source.headers,
        skipped=staff.skipped(),
        warnings=warnings,
    )


def columns_named(group_by: str | Sequence[str] | None, summed: str | None) -> list[str]:
    """What the roster must hold beside the model's inputs, if need be from a history table."""
    return [*_distinct(group_by), summed] if summed else _distinct(group_by)


def _by_group(scored: ScoredStaff, groups: Groups) -> tuple[list[GroupFigures], Withheld | None]:
    is_safe = enough_people(scored.persons)
    people = members(groups.labels, np.arange(len(groups.labels)))
    shown = sorted(showable(people, is_safe))
    pooled = sorted(people.keys() - shown)
    labels = np.full(len(people), len(shown))  # the pool's label follows the last shown one
    labels[shown] = range(len(shown))
    figures = scored.figures(labels[groups.labels])

    own = [
        GroupFigures(group=groups.name(group), values=groups.values(group), **dict(part))
        for group, part in zip(shown, figures, strict=False)
    ]
    if not pooled:
        return own, None
    named = pooled if groups.may_name_small_groups else [g for g in pooled if is_safe(people[g])]
    names = [groups.name(group) or BLANK for group in named]
    return own, Withheld(groups=len(pooled), names=names, **dict(figures[-1]))


def _distinct(group_by: str | Sequence[str] | None) -> list[str]:
    given = [group_by] if isinstance(group_by, str) else group_by or []
    names = list(dict.fromkeys(filter(None, given)))
    if len(names) > MOST_GROUP_COLUMNS:
        raise InputError(f"A forecast can be grouped by at most {MOST_GROUP_COLUMNS} columns.")
    return names


def _group_columns(attrition: Predictor, staff: Roster, names: list[str]) -> list[GroupColumn]:
    columns = []
    for place, name in enumerate(names, start=1):
        which = f"Column {place} to group by" if len(names) > 1 else "The column to group by"
        header = _header(attrition, staff, name)
        columns.append(GroupColumn.of(header, staff.column(header, which)))
    return columns


def _amounts(attrition: Predictor, staff: Roster, name: str) -> Floats:
    cells = staff.column(_header(attrition, staff, name), "The column to sum")
    marks = (field.decimal for field in attrition.manifest.inputs if isinstance(field, Number))
    rows = staff.source.row_numbers[staff.people]
    return read_amounts(cells, rows, trained=next(filter(None, marks), None))


def _header(attrition: Predictor, staff: Roster, name: str) -> str:
    """A model's input may be asked for by any of its spellings."""
    headers = staff.source.layout.inputs.get(attrition.intake.name_of(name) or "")
    return headers[0] if headers else name


def _meets_goals(performance: Predictor, staff: Roster) -> Floats | None:
    """(people,) 1 for those who are likely to, 0 for the rest, and NaN for anyone unrated."""
    ratings = performance.intake.same_people(staff)
    if ratings is None:
        return None
    by_row = np.full(len(staff), np.nan)
    by_row[ratings.people] = performance.probabilities(ratings.matrix) >= performance.cutoffs.yes
    return by_row[staff.people]


def _warnings(attrition: Predictor, staff: Roster, head_count: int) -> list[str]:
    manifest = attrition.manifest
    found = attrition.warnings + staff.skipped().warnings()
    if manifest.horizon_months is None:
        found.append(_NO_HORIZON)
    if repeats := len(staff.people) - head_count:
        found.append(f"Rows that repeat an employee id: {repeats:,}. Each counts as a person.")
    unusual = attrition.encoder.unusual(staff.matrix).sum(axis=0).tolist()
    return found + [
        f"{field.name} is blank, unseen or far outside the training range for {count:,} people."
        for field, count in zip(manifest.inputs, unusual, strict=True)
        if count >= SMALLEST_GROUP
    ]


def _warnings_on_totals(amounts: Floats, rows: Sequence[Figures | None]) -> list[str]:
    found = []
    if blanks := int(np.isnan(amounts).sum()):
        people = count_of(blanks, "person", "people")
        found.append(f"The column to sum is blank for {people}. A blank adds nothing to a total.")
    if any(row and row.sum is None for row in rows):
        found.append(_TOTAL_WITHHELD)
    return found
