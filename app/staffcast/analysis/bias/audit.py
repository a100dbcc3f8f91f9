"""A bias audit of one model on one table."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

from staffcast.analysis.bias.conclusion import Conclusion, conclude
from staffcast.analysis.bias.groups import Grouping, group_column
from staffcast.analysis.bias.proxies import Proxy, find_proxies
from staffcast.analysis.bias.tables import (
    FAVOURABLE,
    BiasTable,
    Favourable,
    Scored,
    bias_tables,
)
from staffcast.errors import InputError
from staffcast.inference.predictor import Predictor
from staffcast.intake.roster import Roster
from staffcast.schema.headers import named_header

MOST_GROUPS = 250


@dataclass(frozen=True)
class Audit:
    task: str
    version: int
    rows: int  # scored
    unreadable_rows: int
    favourable: Favourable
    threshold: float
    median: float
    rules: str
    tables: list[BiasTable]
    proxies: list[Proxy]
    conclusion: Conclusion
    warnings: list[str]


def audit_roster(
    predictor: Predictor,
    roster: Roster,
    groups: Sequence[str],
    *,
    outcome: NDArray[np.float64] | None = None,
    favourable: Favourable | None = None,
) -> Audit:
    """Score each person, and compare the groups of each column and each pair of columns.

    `outcome` is 1 or 0 for each row, and NaN where it is not known.
    """
    manifest, used, matrix, today = predictor.manifest, roster.people, roster.matrix, roster.day
    headers = dict.fromkeys(named_header(roster.source.headers, "--group", name) for name in groups)
    warnings = manifest.warnings + roster.skipped().warnings()
    if not len(used):
        raise InputError(" ".join(["The table has no row that can be scored.", *warnings]))
    frame = roster.source.original.frame[used]
    scored = Scored(
        predictor.probabilities(matrix),
        manifest.cutoffs.yes,
        favourable or FAVOURABLE[manifest.task],
        None if outcome is None else outcome[used],
    )
    groupings = [_grouping(frame[header], today) for header in headers]
    singles, pairs = bias_tables(groupings, scored, MOST_GROUPS)
    proxies = find_proxies(manifest.inputs, matrix, groupings)
    return Audit(
        task=manifest.task,
        version=predictor.bundle.version,
        rows=frame.height,
        unreadable_rows=len(roster.problems),
        favourable=scored.favourable,
        threshold=scored.threshold,
        median=scored.median,
        rules=scored.rules,
        tables=singles + pairs,
        proxies=proxies,
        conclusion=conclude(singles, pairs, proxies),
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
