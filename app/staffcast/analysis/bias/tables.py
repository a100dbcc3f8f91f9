"""Bias tables: who gets the favourable result, and whom the model gets wrong, group by group."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, compress
from math import sqrt
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffcast.analysis.bias.grouping import POOLED, UNKNOWN, Grouping
from staffcast.tasks import SMALLEST_GROUP, Task

Favourable = Literal["high", "low"]
Finding = Literal[
    "meets four fifths",
    "below four fifths",
    "below, perhaps by luck",
    "too few to judge",
    "nothing to compare",
]

FAVOURABLE: dict[Task, Favourable] = {"performance": "high", "attrition": "low"}
FOUR_FIFTHS = Fraction(4, 5)  # as a float, 12 of 20 against 15 of 20 would fall short
FEWEST_TO_JUDGE = 20
SMALLEST_SHARE = Fraction(2, 100)
LUCK = 2  # standard deviations, as is customary in employment law


class Scored(NamedTuple):
    probabilities: NDArray[np.float64]  # (rows,)
    threshold: float
    favourable: Favourable
    outcome: NDArray[np.float64] | None = None  # (rows,) of 0, 1, or NaN where it is not known

    @property
    def median(self) -> float:
        return float(np.median(self.probabilities))

    @property
    def yes(self) -> NDArray[np.bool_]:
        return self.probabilities >= self.threshold

    @property
    def selected(self) -> NDArray[np.bool_]:
        return self.yes if self.favourable == "high" else ~self.yes

    @property
    def past_median(self) -> NDArray[np.bool_]:
        beyond = np.greater if self.favourable == "high" else np.less
        past: NDArray[np.bool_] = beyond(self.probabilities, self.median)
        return past

    def take(self, rows: NDArray[np.intp]) -> "Scored":
        outcome = None if self.outcome is None else self.outcome[rows]
        return self._replace(probabilities=self.probabilities[rows], outcome=outcome)

    @property
    def rules(self) -> str:
        """How to read the tables, in words."""
        answer, side = ("yes", "above") if self.favourable == "high" else ("no", "below")
        return (
            f"A {self.favourable} score is favourable. The selection rate is the share answered "
            f"{answer}, where yes starts at {self.threshold:g}. The scoring rate is the share "
            f"scored {side} the median, {self.median:.3g}; a score equal to it does not count. "
            "An impact ratio is a group's rate over the highest group's, and under 0.8 it breaks "
            "the four-fifths rule. A gap of under two standard deviations is marked as perhaps "
            f"luck. A group of under {FEWEST_TO_JUDGE}, or under "
            f"{float(SMALLEST_SHARE):.0%} of those whose group is known, is too few to judge."
        )


@dataclass(frozen=True)
class Rate:
    count: int
    rate: float
    impact_ratio: float | None = None  # None where the group is not compared
    below_four_fifths: bool | None = None
    standard_deviations: float | None = None  # in the gap to the highest group
    beyond_luck: bool | None = None


class _Tally(NamedTuple):
    favoured: int
    size: int

    @property
    def share(self) -> Fraction:
        return Fraction(self.favoured, self.size)


@dataclass(frozen=True)
class Errors:
    """Among a group's rows with a known outcome. None where there are too few to count."""

    outcomes: int
    false_positive_rate: float | None
    false_negative_rate: float | None
    predicted_rate: float | None  # the mean probability; calibrated if near the actual rate
    actual_rate: float | None


@dataclass(frozen=True)
class Group:
    group: str
    count: int
    selection: Rate
    scoring: Rate
    finding: Finding  # the worse of the two ratios decides
    errors: Errors | None


@dataclass(frozen=True)
class BiasTable:
    by: str
    groups: list[Group]
    unknown: int

    @property
    def has_shortfall(self) -> bool:
        return any(group.finding == "below four fifths" for group in self.groups)


def bias_tables(
    groupings: Sequence[Grouping], scored: Scored, most_groups: int
) -> tuple[list[BiasTable], list[BiasTable]]:
    """A table for each grouping, and one for each pair, with small groups pooled.

    Each row must be a different person, or luck would pass for a finding.
    """
    people = np.arange(len(scored.probabilities))

    def table(grouping: Grouping) -> BiasTable:
        pooled = grouping.pooled(people, SMALLEST_GROUP, most_groups)
        return bias_table(pooled, scored, SMALLEST_GROUP)

    pairs = [first.cross(second) for first, second in combinations(groupings, 2)]
    return list(map(table, groupings)), list(map(table, pairs))


def large_enough(grouping: Grouping) -> list[bool]:
    counts = grouping.totals().tolist()
    fewest = max(FEWEST_TO_JUDGE, SMALLEST_SHARE * sum(counts))
    return [n >= fewest and name != POOLED for name, n in zip(grouping.labels, counts, strict=True)]


def bias_table(grouping: Grouping, scored: Scored, fewest: int = 1) -> BiasTable:
    """An error rate is given only where it counts at least `fewest` rows."""
    counts, judged = grouping.totals().tolist(), large_enough(grouping)
    selection = _rates(grouping, scored.selected, judged)
    scoring = _rates(grouping, scored.past_median, judged)
    errors = _errors(grouping, scored, fewest)
    groups = [
        Group(
            group=label,
            count=counts[at],
            selection=selection[at],
            scoring=scoring[at],
            finding=_finding(judged[at], selection[at], scoring[at]),
            errors=errors[at] if errors else None,
        )
        for at, label in enumerate(grouping.labels)
    ]
    return BiasTable(grouping.name, groups, unknown=int((grouping.codes == UNKNOWN).sum()))


def format_ratio(ratio: float | None) -> str:
    """Three places, but a ratio that falls short is never rounded up to 0.800."""
    if ratio is None:
        return "-"
    return f"{min(ratio, 0.799) if ratio < float(FOUR_FIFTHS) else ratio:.3f}"


def format_rate(rate: float | None) -> str:
    return "-" if rate is None else f"{rate:.1%}"


def _rates(grouping: Grouping, favoured: NDArray[np.bool_], judged: list[bool]) -> list[Rate]:
    tallies = list(
        map(_Tally, grouping.totals(favoured).astype(int).tolist(), grouping.totals().tolist())
    )
    compared = list(compress(tallies, judged))
    highest = None
    if len(compared) > 1:
        highest = max(compared, key=lambda tally: (tally.share, tally.size))
    return [
        _rate(tally, highest if is_judged else None)
        for tally, is_judged in zip(tallies, judged, strict=True)
    ]


def _rate(own: _Tally, highest: _Tally | None) -> Rate:
    if highest is None or not highest.favoured:
        return Rate(own.favoured, float(own.share))
    ratio = own.share / highest.share
    # A two-proportion z-test.
    pooled = (own.favoured + highest.favoured) / (own.size + highest.size)
    error = sqrt(pooled * (1 - pooled) * (1 / own.size + 1 / highest.size))
    gap = float(highest.share - own.share) / error if error else 0.0
    return Rate(own.favoured, float(own.share), float(ratio), ratio < FOUR_FIFTHS, gap, gap > LUCK)


def _finding(judged: bool, *rates: Rate) -> Finding:
    if all(rate.impact_ratio is None for rate in rates):
        return "nothing to compare" if judged else "too few to judge"
    if short := [rate for rate in rates if rate.below_four_fifths]:
        sure = any(rate.beyond_luck for rate in short)
        return "below four fifths" if sure else "below, perhaps by luck"
    return "meets four fifths"


def _errors(grouping: Grouping, scored: Scored, fewest: int) -> list[Errors] | None:
    if scored.outcome is None:
        return None
    real_yes, real_no = scored.outcome == 1, scored.outcome == 0
    known = real_yes | real_no

    def means(values: NDArray[np.generic], among: NDArray[np.bool_]) -> list[float | None]:
        sums, counts = grouping.totals(np.where(among, values, 0)), grouping.totals(among)
        return [float(s / n) if n >= fewest else None for s, n in zip(sums, counts, strict=True)]

    columns = (
        grouping.totals(known).astype(int).tolist(),
        means(scored.yes, real_no),
        means(~scored.yes, real_yes),
        means(scored.probabilities, known),
        means(real_yes, known),
    )
    return [Errors(*row) for row in zip(*columns, strict=True)]
