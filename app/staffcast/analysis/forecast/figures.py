"""From each person's chance of leaving to the figures of any division into groups."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from staffcast.analysis.forecast.intervals import Labels, leaver_intervals, total_intervals
from staffcast.analysis.forecast.results import Figures, HighPerformers, Total
from staffcast.analysis.forecast.withholding import (
    enough_contributors,
    enough_people,
    members,
    showable,
)
from staffcast.inference.predictor import Predictor
from staffcast.schema.encoder import Matrix
from staffcast.values.odds import Floats

_INTERVAL_DIGITS = 3


@dataclass(frozen=True, kw_only=True)
class ScoredStaff:
    """What is known of each person. Every array has a row for each."""

    attrition: Predictor
    matrix: Matrix
    persons: NDArray[Any]  # rows that share a number are one person
    probabilities: Floats
    amounts: Floats | None  # NaN for a blank
    meets_goals: Floats | None  # 1, 0, or NaN for someone who is not rated

    def figures(self, labels: Labels) -> list[Figures]:
        """For each group, all of which are large enough to show. A part of one may not be."""
        summary, months = self.attrition.manifest.summary, self.attrition.months
        intervals = leaver_intervals(
            summary, self.matrix, self.probabilities, labels, months=months
        )
        sizes, expected = np.bincount(labels), np.bincount(labels, self.probabilities)
        totals, high_performers = self._totals(labels), self._high_performers(labels)
        return [
            Figures(
                people=sizes[group],
                expected_leavers=round(expected[group], 2),
                expected_share=round(expected[group] / sizes[group], 4),
                interval=intervals[group].tolist(),
                sum=totals.get(group),
                high_performers=high_performers.get(group),
            )
            for group in range(len(sizes))
        ]

    def _totals(self, labels: Labels) -> dict[int, Total]:
        if self.amounts is None:
            return {}
        summary, months = self.attrition.manifest.summary, self.attrition.months
        amounts = np.nan_to_num(self.amounts)
        parts = amounts * self.probabilities
        expected = np.bincount(labels, parts)
        intervals = total_intervals(
            summary, self.matrix, self.probabilities, labels, amounts, months=months
        )
        intervals = _rounded_outwards(intervals)
        contributors = members(labels, np.flatnonzero(parts))
        return {
            group: Total(expected=round(expected[group], 2), interval=intervals[group].tolist())
            for group in showable(contributors, enough_contributors(self.persons, parts))
        }

    def _high_performers(self, labels: Labels) -> dict[int, HighPerformers]:
        if self.meets_goals is None:
            return {}
        counted = (self.meets_goals == 1) & (self.probabilities >= self.attrition.cutoffs.high)
        rated = members(labels, np.flatnonzero(~np.isnan(self.meets_goals)))
        return {
            group: HighPerformers(rated=len(rated[group]), at_high_risk=counted[rated[group]].sum())
            for group in showable(rated, enough_people(self.persons))
        }


def _rounded_outwards(intervals: Floats) -> Floats:
    """(groups, 2). An end may be the group's whole payroll, which should not be given exactly."""
    largest = np.maximum(np.abs(intervals).max(axis=1), 1)
    steps = 10.0 ** (np.floor(np.log10(largest)) + 1 - _INTERVAL_DIGITS)
    low, high = intervals.T / steps
    return np.column_stack([np.floor(low) * steps, np.ceil(high) * steps]).round(2)
