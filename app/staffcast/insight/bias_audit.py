"""A bias audit of one model on one table."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

from staffcast.errors import InputError
from staffcast.inference.predictor import Predictor
from staffcast.insight.bias import (
    FAVOURABLE,
    BiasTable,
    Favourable,
    Scored,
    bias_table,
    with_intersections,
)
from staffcast.insight.bias_groups import Grouping, group_column
from staffcast.insight.bias_proxies import Proxy, find_proxies
from staffcast.schema.columns import encode_frame, find_header
from staffcast.schema.words import FLAGS, fold, is_blank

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
    target: str | None = None,
    positive: Sequence[str] = (),
    favourable: Favourable | None = None,
) -> Audit:
    """Score every readable row, and compare the groups of each column and each pair of columns."""
    manifest = predictor.manifest
    if positive and not target:
        raise InputError("--positive needs --target COL, the column that holds the outcome.")
    headers = dict.fromkeys(_header(frame, "--group", name) for name in groups)
    encoded = encode_frame(manifest.inputs, frame, today)
    readable = ~np.isin(np.arange(frame.height), list(encoded.problems))
    if not readable.any():
        causes = [f" The first fails on {each[0]}." for each in encoded.problems.values()]
        raise InputError(f"The table has no row that can be scored.{''.join(causes[:1])}")
    frame, matrix = frame.filter(readable), encoded.matrix[readable]
    scored = Scored(
        predictor.probabilities(matrix),
        manifest.cutoffs.yes,
        favourable or FAVOURABLE[manifest.task],
        _outcome(frame[_header(frame, "--target", target)], positive) if target else None,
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
        warnings=manifest.warnings,
    )


def _header(frame: pl.DataFrame, option: str, name: str) -> str:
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


def _outcome(column: pl.Series, positive: Sequence[str]) -> NDArray[np.float64]:
    """1 or 0 for each row, and NaN where the outcome is blank."""
    texts = column.cast(pl.String)
    stated = {text: fold(text) for text in texts.unique() if not is_blank(text)}
    meanings = FLAGS
    if positive:
        if absent := [value for value in positive if fold(value) not in stated.values()]:
            raise InputError(f"--positive: {column.name} never holds {absent[0]}.")
        meanings = dict.fromkeys(stated.values(), 0.0) | dict.fromkeys(map(fold, positive), 1.0)
    if not meanings.keys() >= set(stated.values()):
        raise InputError(
            f"{column.name} does not hold yes and no. Say what counts as yes with --positive VALUE."
        )
    readings = {text: meanings[word] for text, word in stated.items()}
    return texts.replace_strict(readings, default=None, return_dtype=pl.Float64).to_numpy()
