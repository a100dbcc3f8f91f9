"""A bias audit of one model on one table."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

from staffcast.analysis.bias.groups import Grouping, group_column
from staffcast.analysis.bias.proxies import Proxy, find_proxies
from staffcast.analysis.bias.tables import (
    FAVOURABLE,
    BiasTable,
    Favourable,
    Scored,
    bias_table,
    with_intersections,
)
from staffcast.errors import InputError
from staffcast.inference.frames import find_id
from staffcast.inference.predictor import Predictor
from staffcast.schema.columns import encode_frame, find_header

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
    warnings: list[str]


def audit_table(
    predictor: Predictor,
    frame: pl.DataFrame,
    groups: Sequence[str],
    today: date,
    *,
    outcome: NDArray[np.float64] | None = None,
    favourable: Favourable | None = None,
) -> Audit:
    """Score each person, and compare the groups of each column and each pair of columns.

    `outcome` is 1 or 0 for each row, and NaN where it is not known.
    """
    manifest = predictor.manifest
    headers = dict.fromkeys(named_column(frame, "--group", name) for name in groups)
    encoded = encode_frame(manifest.inputs, frame, today)
    readable = ~np.isin(np.arange(frame.height), list(encoded.problems))
    if not readable.any():
        causes = [f" The first fails on {each[0]}." for each in encoded.problems.values()]
        raise InputError(f"The table has no row that can be scored.{''.join(causes[:1])}")
    used = readable.copy()
    if id_column := find_id(predictor, frame.columns):
        ids = frame[id_column].filter(readable)
        used[readable] = ids.is_null() | ids.is_last_distinct()
    warnings = manifest.warnings
    if repeats := int(readable.sum() - used.sum()):
        warnings.append(f"Rows that repeat an employee id: {repeats:,}. Only the last one counts.")
    frame, matrix = frame.filter(used), encoded.matrix[used]
    scored = Scored(
        predictor.probabilities(matrix),
        manifest.cutoffs.yes,
        favourable or FAVOURABLE[manifest.task],
        None if outcome is None else outcome[used],
    )
    groupings = [_grouping(frame[header], today) for header in headers]
    return Audit(
        task=manifest.task,
        version=predictor.bundle.version,
        rows=frame.height,
        unreadable_rows=len(encoded.problems),
        favourable=scored.favourable,
        threshold=scored.threshold,
        median=scored.median,
        rules=scored.rules,
        tables=[bias_table(grouping, scored) for grouping in with_intersections(groupings)],
        proxies=find_proxies(manifest.inputs, matrix, groupings),
        warnings=warnings,
    )


def named_column(frame: pl.DataFrame, option: str, name: str) -> str:
    if header := find_header(frame.columns, name):
        return header
    raise InputError(
        f"{option}: the table has no column {name}. It has {', '.join(frame.columns[:40])}."
    )


def _grouping(column: pl.Series, today: date) -> Grouping:
    grouping = group_column(column, today)
    if len(grouping) > MOST_GROUPS:
        raise InputError(
            f"--group: {column.name} has {len(grouping):,} different values. "
            f"Choose a column with at most {MOST_GROUPS}, such as sex or ethnicity."
        )
    return grouping
