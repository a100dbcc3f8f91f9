"""How far time alone can move an input, which is no drift.

Pay rises, and never at just the rate that training projected. Tenure grows, and the months since a
yearly raise go round. Where many people share a pay step or a hire date, any of these carries them
all into another bin at once.
"""

from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from staffcast.bundle.manifest import Manifest
from staffcast.bundle.summary import Distribution, count_in_bins
from staffcast.intake.vocabulary import speaks_of
from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Number, Tenure
from staffcast.values.dates import DAYS_PER_YEAR
from staffcast.values.odds import Floats

Bounds = NDArray[np.float32]  # (2, rows, inputs)

_PAY_AT_ONCE, _PAY_A_YEAR = 1.03, 1.04
_MOST_YEARS = 3
_CYCLE_MONTHS = 12


def as_they_could_have_been(manifest: Manifest, matrix: Matrix, day: date) -> Bounds:
    """The least and the most that each value could have been when the training table ended."""
    then = manifest.outcomes_through or manifest.trained_at.date()
    years = min(max((day - then).days / DAYS_PER_YEAR, 0), _MOST_YEARS)
    rise = _PAY_AT_ONCE * _PAY_A_YEAR**years
    counting_months = _counting_months(manifest) if years else set()
    bounds = np.array([matrix, matrix])
    for at, field in enumerate(manifest.inputs):
        if isinstance(field, Tenure):
            bounds[0, :, at] -= years
        elif field.header in counting_months:
            bounds[:, :, at] += [[-_CYCLE_MONTHS], [_CYCLE_MONTHS]]
        elif isinstance(field, Number) and (field.inflation or speaks_of("pay", field.header)):
            bounds[:, :, at] *= [[1 / rise], [rise]]
    return np.sort(bounds, axis=0)


def closest_counts(training: Distribution, possible: NDArray[Any]) -> Floats:
    """By bin and then the blanks, as close to the training shares as is possible.

    `possible` is (any number, rows). A row may lie anywhere between its least and its most.
    """
    *most, blanks = count_in_bins(training.edges, possible.min(axis=0))
    *fewest, _ = count_in_bins(training.edges, possible.max(axis=0))
    trained = np.cumsum(training.counts[:-1])
    wanted = trained * sum(most) / max(trained[-1], 1)
    up_to_each_edge = np.clip(wanted, np.cumsum(fewest), np.cumsum(most))
    return np.append(np.diff(up_to_each_edge, prepend=0), blanks)


def _counting_months(manifest: Manifest) -> set[str]:
    measures = ("months_since_change", "months_since_row")
    return {each.header for each in manifest.history.inputs if each.derivation.measure in measures}
