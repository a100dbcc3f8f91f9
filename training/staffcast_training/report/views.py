"""The report's figures as plain numbers. None describes fewer than SMALLEST_GROUP people."""

import re
from dataclasses import replace
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffcast.analysis.bias.conclusion import Conclusion, conclude
from staffcast.analysis.bias.grouping import Grouping
from staffcast.analysis.bias.groups import group_column, group_input
from staffcast.analysis.bias.proxies import Proxy, find_proxies
from staffcast.analysis.bias.tables import BiasTable, Scored, bias_tables
from staffcast.bundle.manifest import BANDS, Cutoffs
from staffcast.schema.fields import Number
from staffcast.tasks import SMALLEST_GROUP
from staffcast_training.dataset import Dataset
from staffcast_training.examples import Examples, Rows
from staffcast_training.fitted import Probabilities

_NUMBER = re.compile(r"[\d.,]+")
_INPUT_BANDS = 7
_MOST_GROUPS = 13
_MOST_AUDITED_GROUPS = 30


class Slice(NamedTuple):
    """Some of the rows, and how often the outcome happened in them."""

    label: str
    rows: int
    actual: float
    predicted: float = 0


class AuditView(NamedTuple):
    people: int
    rules: str
    tables: list[BiasTable]
    intersections: list[BiasTable]
    proxies: list[Proxy]
    conclusion: Conclusion


def outcome_by_input(examples: Examples, column: int) -> list[Slice]:
    field, values = examples.fields[column], examples.matrix[:, column]
    if isinstance(field, Number) and (field.percent or (field.phrase and field.phrase.unit == "%")):
        points = group_input(field, (100 * values).round(4), _INPUT_BANDS)
        labels = tuple(_NUMBER.sub(r"\g<0>%", label) for label in points.labels)
        grouping = replace(points, labels=labels)
    else:
        grouping = group_input(field, values, _INPUT_BANDS)
    return _slices(grouping, examples, np.zeros(len(examples)))


def outcome_by_band(test: Examples, scores: Probabilities, cutoffs: Cutoffs) -> list[Slice]:
    codes = np.digitize(scores, [cutoffs.medium, cutoffs.high])
    return _slices(Grouping.of("Band", [band.capitalize() for band in BANDS], codes), test, scores)


def calibration(test: Examples, scores: Probabilities) -> list[Slice]:
    """Bins of equal width, each joined to the next until it holds enough people to trust."""
    codes = np.minimum(scores * 10, 9).astype(int)
    for code in [*range(9), *range(9, 0, -1)]:
        rows = codes == code
        if 0 < len(np.unique(test.groups[rows])) < 4 * SMALLEST_GROUP:
            others = codes[codes > code] if (codes > code).any() else codes[codes < code]
            codes[rows] = others[np.abs(others - code).argmin()] if others.size else code
    return _slices(Grouping.of("Score", [""] * 10, codes), test, scores)


def confusion(outcome: NDArray[np.int8], yes: NDArray[np.bool_]) -> list[list[int]]:
    """Counts by outcome and then by answer, yes before no."""
    counts: list[list[int]] = (
        np.bincount(2 * outcome + yes, minlength=4)[::-1].reshape(2, 2).tolist()
    )
    return counts


def audit(
    dataset: Dataset, inputs: Examples, test_rows: Rows, scored: Scored, day: date
) -> AuditView:
    """Rates come from the tested rows. Proxies need no scores, so they use every row.

    Ages are counted on `day`.
    """
    columns = [group_column(column, day) for column in dataset.audit]
    proxies = find_proxies(inputs.fields, inputs.matrix, columns)
    once_each = np.arange(len(test_rows))
    if dataset.horizon_months:  # a person may have been tested on several dates
        once_each = np.unique(inputs.groups[test_rows], return_index=True)[1]
    scored, tested = scored.take(once_each), [each.take(test_rows[once_each]) for each in columns]
    singles, pairs = bias_tables(tested, scored, _MOST_AUDITED_GROUPS)
    conclusion = conclude(singles, pairs, proxies)
    return AuditView(len(once_each), scored.rules, singles, pairs, proxies, conclusion)


def _slices(grouping: Grouping, examples: Examples, scores: Probabilities) -> list[Slice]:
    shown = grouping.pooled(examples.groups, SMALLEST_GROUP, _MOST_GROUPS)
    rows = shown.totals()
    actual, predicted = shown.totals(examples.outcome) / rows, shown.totals(scores) / rows
    return [Slice(*row) for row in zip(shown.labels, rows.tolist(), actual, predicted, strict=True)]
