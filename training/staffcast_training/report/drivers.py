"""How much each input weighs, and which way the outcome moves with it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import chi2, rankdata

from staffcast.analysis.bias.grouping import POOLED
from staffcast.analysis.bias.groups import BLANK
from staffcast.analysis.explain.explainer import Explainer
from staffcast.inference.predictor import Predictor
from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Category, Field, Flag, Rating, Tenure
from staffcast.values.odds import Floats
from staffcast_training.examples import Examples
from staffcast_training.report.views import Slice, outcome_by_input

EXPLAINED_ROWS = 2000

_STANDARD_ERRORS = 2
# As shares of a chart's range. A slight step back never breaks a trend, and a glaring one does
# even if it may be luck.
_SLIGHT, _GLARING = 0.1, 0.5
_CLEAR_LEAN = 0.6  # the rank correlation between a value and its effect on the score


class Bar(NamedTuple):
    label: str
    share: float
    note: str = ""


def drivers(predictor: Predictor, inputs: Examples, doing: str) -> list[Bar]:
    """Each input's share of all the movement in a sample of explained scores, largest first.

    Its note is read off the input's own chart, so that the two cannot disagree.
    """
    matrix = inputs.sample(EXPLAINED_ROWS, predictor.manifest.seed).matrix
    effects = Explainer(predictor).effects(matrix)  # (rows, inputs)
    shares = np.abs(effects).sum(axis=0) / (np.abs(effects).sum() or 1)
    bars = []
    for column, field in enumerate(inputs.fields):
        lean = _lean(matrix[:, column], effects[:, column])
        note = direction(field, outcome_by_input(inputs, column), doing, lean)
        bars.append(Bar(field.header, shares[column], note))
    return sorted(bars, key=lambda bar: -bar.share)


def direction(field: Field, chart: Sequence[Slice], doing: str, lean: int = 0) -> str:
    """What the chart shows, in words. `lean` is the way that the score moves, if that is clear."""
    named = [each for each in chart if each.label != POOLED]
    ordered = [each for each in named if each.label != BLANK]
    if not isinstance(field, Category | Flag) and (trend := _trend(ordered)):
        where = "with longer service" if isinstance(field, Tenure) else "at higher values"
        words = f"{doing} is {'commoner' if trend > 0 else 'rarer'} {where}"
        if max(named, key=lambda each: each.actual).label == BLANK:
            words += ", and commonest where it is blank"
        if lean == -trend:
            return f"{words}, but with the other inputs fixed the score goes the other way"
        return words
    if not _differ(named):
        return "no clear pattern by itself"
    lowest, *_, highest = sorted(named, key=lambda each: each.actual)
    words = f"{doing} is commonest for “{highest.label}” and rarest for “{lowest.label}”"
    return f"by years served, {words}" if isinstance(field, Tenure) else words


def group_weights(fields: tuple[Field, ...], weights: list[Bar]) -> list[Bar]:
    """The ratings' weights summed by group, or nothing where the ratings have no groups."""
    group_of = {f.header: f.group for f in fields if isinstance(f, Rating) and f.group}
    if not group_of:
        return []
    totals: dict[str, float] = {}
    for bar in weights:
        group = group_of.get(bar.label, "other")
        totals[group] = totals.get(group, 0) + bar.share
    sizes = Counter(group_of.get(field.header, "other") for field in fields)
    bars = [
        Bar(group.capitalize(), total, f"{sizes[group]} of {len(fields)} ratings")
        for group, total in totals.items()
    ]
    return sorted(bars, key=lambda bar: -bar.share)


def _trend(chart: Sequence[Slice]) -> int:
    """1 or -1 where the rates rise or fall (Cochran and Armitage's test) and never clearly turn."""
    if len(chart) < 2:
        return 0
    rows, rates, variance = _rates(chart)
    places = np.arange(len(chart)) - np.average(np.arange(len(chart)), weights=rows)
    slope = (rows * places * rates).sum()
    if abs(slope) <= _STANDARD_ERRORS * np.sqrt(variance * (rows * places**2).sum()):
        return 0
    earlier, later = np.triu_indices(len(chart), 1)
    steps_back = np.sign(slope) * (rates[earlier] - rates[later])
    luck = _STANDARD_ERRORS * np.sqrt(variance * (1 / rows[earlier] + 1 / rows[later]))
    turns = (steps_back > np.clip(luck, _SLIGHT * np.ptp(rates), _GLARING * np.ptp(rates))).any()
    return 0 if turns else int(np.sign(slope))


def _differ(chart: Sequence[Slice]) -> bool:
    """Pearson's chi-squared test, at 5%."""
    if len(chart) < 2:
        return False
    rows, rates, variance = _rates(chart)
    spread = (rows * (rates - np.average(rates, weights=rows)) ** 2).sum()
    return bool(spread > variance * chi2.isf(0.05, len(chart) - 1))


def _rates(chart: Sequence[Slice]) -> tuple[NDArray[np.int64], Floats, float]:
    """Each slice's rows and rate, and the variance of one row's outcome."""
    rows, rates = np.array([each.rows for each in chart]), np.array([each.actual for each in chart])
    overall = float(np.average(rates, weights=rows))
    return rows, rates, overall * (1 - overall)


def _lean(values: Matrix, effects: Floats) -> int:
    known = ~np.isnan(values)
    values, effects = values[known], effects[known]
    if len(set(values)) < 2 or len(set(effects)) < 2:
        return 0
    correlation = np.corrcoef(rankdata(values), rankdata(effects))[0, 1]
    return int(np.sign(correlation)) if abs(correlation) >= _CLEAR_LEAN else 0
