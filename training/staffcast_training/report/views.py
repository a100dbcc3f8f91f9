"""The report's figures as plain numbers. None describes fewer than SMALLEST_GROUP people."""

from collections import Counter
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffcast.analysis.bias.groups import Grouping, group_column, group_input
from staffcast.analysis.bias.proxies import Proxy, find_proxies
from staffcast.analysis.bias.tables import BiasTable, Scored, bias_table, with_intersections
from staffcast.analysis.explain.explainer import Explainer
from staffcast.bundle.manifest import BANDS, Cutoffs
from staffcast.inference.predictor import Predictor
from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Category, Field, Flag, Rating, Tenure
from staffcast.tasks import SMALLEST_GROUP
from staffcast_training.dataset import Dataset
from staffcast_training.examples import Examples, Rows
from staffcast_training.fitted import Probabilities

_EXPLAINED_ROWS = 120
_CLEAR_TREND = 0.6  # the correlation between a value and its effect
_INPUT_BANDS = 7
_MOST_GROUPS = 13
_MOST_AUDITED_GROUPS = 30


class Bar(NamedTuple):
    label: str
    share: float
    note: str = ""


class Slice(NamedTuple):
    """Some of the rows, and how often the outcome happened in them."""

    label: str
    rows: int
    actual: float
    predicted: float = 0


class Audit(NamedTuple):
    rules: str
    tables: list[BiasTable]
    intersections: list[BiasTable]
    proxies: list[Proxy]


def drivers(predictor: Predictor, inputs: Examples) -> list[Bar]:
    """Each input's share of all the movement in a sample of explained scores, largest first."""
    matrix = inputs.sample(_EXPLAINED_ROWS, predictor.manifest.seed).matrix
    effects = Explainer(predictor).effects(matrix)  # (rows, inputs)
    shares = np.abs(effects).sum(axis=0) / (np.abs(effects).sum() or 1)
    bars = [
        Bar(field.header, share, _trend(field, values, effect) if share >= 0.01 else "")
        for field, share, values, effect in zip(
            inputs.fields, shares, matrix.T, effects.T, strict=True
        )
    ]
    return sorted(bars, key=lambda bar: -bar.share)


def group_weights(fields: tuple[Field, ...], weights: list[Bar]) -> list[Bar]:
    """The ratings' weights summed by group, or nothing where the ratings have no groups."""
    group_of = {f.header: f.group for f in fields if isinstance(f, Rating) and f.group}
    totals: dict[str, float] = {}
    for bar in weights if group_of else ():
        group = group_of.get(bar.label, "other")
        totals[group] = totals.get(group, 0) + bar.share
    sizes = Counter(group_of.get(field.header, "other") for field in fields)
    bars = [
        Bar(group.capitalize(), total, f"{sizes[group]} of {len(fields)} ratings")
        for group, total in totals.items()
    ]
    return sorted(bars, key=lambda bar: -bar.share)


def outcome_by_input(examples: Examples, column: int) -> list[Slice]:
    grouping = group_input(examples.fields[column], examples.matrix[:, column], _INPUT_BANDS)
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


def audit(dataset: Dataset, inputs: Examples, test_rows: Rows, scored: Scored, day: date) -> Audit:
    """Rates come from the held-out rows. Proxies need no scores, so they use every row."""
    people = inputs.groups[test_rows]
    columns = [group_column(column, day) for column in dataset.audit]
    tables = [
        bias_table(
            each.pooled(people, SMALLEST_GROUP, _MOST_AUDITED_GROUPS), scored, SMALLEST_GROUP
        )
        for each in with_intersections([column.take(test_rows) for column in columns])
    ]
    proxies = find_proxies(inputs.fields, inputs.matrix, columns)
    return Audit(scored.rules, tables[: len(columns)], tables[len(columns) :], proxies)


def _slices(grouping: Grouping, examples: Examples, scores: Probabilities) -> list[Slice]:
    shown = grouping.pooled(examples.groups, SMALLEST_GROUP, _MOST_GROUPS)
    rows = shown.totals()
    actual, predicted = shown.totals(examples.outcome) / rows, shown.totals(scores) / rows
    return [Slice(*row) for row in zip(shown.labels, rows.tolist(), actual, predicted, strict=True)]


def _trend(field: Field, values: Matrix, effects: Probabilities) -> str:
    if isinstance(field, Category):
        return "depends on the category"
    known = ~np.isnan(values)
    values, effects = values[known].astype(np.float64), effects[known]
    if len(set(values)) < 2 or len(set(effects)) < 2:
        return ""
    correlation = np.corrcoef(values, effects)[0, 1]
    if abs(correlation) < _CLEAR_TREND:
        return "works both ways"
    verb = "raise" if correlation > 0 else "lower"
    subjects: dict[type, str] = {Flag: f"yes {verb}s", Tenure: f"more years {verb}"}
    return f"{subjects.get(type(field), f'higher values {verb}')} the score"
