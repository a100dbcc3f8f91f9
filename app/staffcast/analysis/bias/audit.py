"""A bias audit of one model on one table."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import polars as pl

from staffcast.analysis.bias.conclusion import Conclusion, conclude
from staffcast.analysis.bias.grouping import Grouping
from staffcast.analysis.bias.groups import group_column
from staffcast.analysis.bias.proxies import Proxy, find_proxies
from staffcast.analysis.bias.tables import (
    FAVOURABLE,
    BiasTable,
    Favourable,
    Scored,
    bias_tables,
)
from staffcast.analysis.subjects.choosing import Subjects
from staffcast.errors import InputError
from staffcast.inference.predictor import Predictor
from staffcast.schema.headers import named_header

MOST_GROUPS = 250


@dataclass(frozen=True)
class Audit:
    task: str
    version: int
    day: date
    rows: int  # scored
    unreadable_rows: int
    favourable: Favourable
    threshold: float
    median: float
    rules: str
    tables: list[BiasTable]
    proxies: list[Proxy]
    conclusion: Conclusion
    notes: list[str]  # where the outcomes came from, or why there are none
    warnings: list[str]


def audit_people(
    predictor: Predictor,
    subjects: Subjects,
    groups: Sequence[str],
    favourable: Favourable | None = None,
) -> Audit:
    """Score each person, and compare the groups of each column and each pair of columns."""
    manifest, (roster, outcome, notes) = predictor.manifest, subjects
    headers = dict.fromkeys(named_header(roster.source.headers, "--group", name) for name in groups)
    warnings = predictor.warnings + roster.skipped().warnings()
    if not len(roster.people):
        raise InputError(" ".join(["The table has no row that can be scored.", *warnings]))
    known = manifest.outcomes_through
    if outcome is not None and known and roster.day < known:
        warnings.append(f"The model learnt from outcomes up to {known}, which flatters its errors.")
    frame = roster.source.original.frame[roster.people]
    scored = Scored(
        predictor.probabilities(roster.matrix),
        predictor.cutoffs.yes,
        favourable or FAVOURABLE[manifest.task],
        None if outcome is None else outcome[roster.people],
    )
    groupings = [_grouping(frame[header], roster.day) for header in headers]
    singles, pairs = bias_tables(groupings, scored, MOST_GROUPS)
    proxies = find_proxies(manifest.inputs, roster.matrix, groupings)
    return Audit(
        task=manifest.task,
        version=predictor.bundle.version,
        day=roster.day,
        rows=frame.height,
        unreadable_rows=len(roster.problems),
        favourable=scored.favourable,
        threshold=scored.threshold,
        median=scored.median,
        rules=scored.rules,
        tables=singles + pairs,
        proxies=proxies,
        conclusion=conclude(singles, pairs, proxies),
        notes=list(notes),
        warnings=warnings,
    )


def _grouping(column: pl.Series, today: date) -> Grouping:
    grouping = group_column(column, today)
    if len(grouping) > MOST_GROUPS:
        raise InputError(
            f"--group: {column.name} has {len(grouping):,} different values. "
            f"Choose a column with at most {MOST_GROUPS}, such as sex or ethnicity."
        )
    return grouping
