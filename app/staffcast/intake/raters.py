"""Tables with a row for each rater. A person's rows are a panel, and are averaged into one.

Some kinds of rater mark high. A kind's leniency is how many levels above the reference kind it
marks the same people, and it is taken off before the average.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffcast.intake.cells import Cells, Positions
from staffcast.intake.names import holds_names
from staffcast.intake.vocabulary import header_role, speaks_of
from staffcast.schema.encoder import Matrix
from staffcast.values.languages import lists
from staffcast.values.words import Value, fold, is_blank

Codes = NDArray[Any]  # (rows,) equal for the rows of one person, or of one panel

_REFERENCE = "manager"
_FEWEST_COMPARISONS = 30  # panels that set a kind beside another
_MOST_KINDS = 12
_LEVEL_DECIMALS = 3


class Kinds(NamedTuple):
    """What kind of rater gave each row."""

    names: list[str]  # "" where that is not known
    codes: NDArray[np.intp]  # (rows,) into `names`

    def take(self, rows: Positions) -> "Kinds":
        return Kinds(self.names, self.codes[rows])


def find_rater_header(
    headers: Sequence[str], cells: Callable[[str], Cells], people: Codes
) -> str | None:
    """The column that says who gave a row: by its values, or failing those by its header."""
    if len(np.unique(people)) < len(people):
        for header in headers:
            column = cells(header)
            if _holds_usual_kinds(column.values) and _varies_within(people, column.codes):
                return header
    named = [header for header in headers if speaks_of("rater", header)]
    return min(named, key=lambda header: len(cells(header).values), default=None)


def number_panels(headers: Sequence[str], cells: Callable[[str], Cells], people: Codes) -> Codes:
    """Each row's panel: its person and, where the table has several, its review period."""
    panels = np.unique(people, return_inverse=True)[1]
    for header in headers:
        if speaks_of("review period", header) or header_role(header) == "snapshot date":
            periods = cells(header)
            pairs = panels.astype(np.int64) * len(periods.values) + periods.codes
            panels = np.unique(pairs, return_inverse=True)[1]
    return panels


def read_kinds(header: str, column: Cells, known: Mapping[str, float]) -> Kinds:
    """Raters' own names or ids are no kinds, so that none of them reaches a bundle."""
    labels = ["" if is_blank(value) else fold(value) for value in column.values]
    are_kinds = len(set(labels)) <= _MOST_KINDS and not holds_names(header, column.values)
    kinds = [
        _usual_kind(label) or (label if are_kinds or label in known else "") for label in labels
    ]
    names, codes = np.unique(kinds, return_inverse=True)
    return Kinds(names.tolist(), codes[column.codes])


def measure_leniency(
    levels: Matrix, panels: Codes, kinds: Kinds, known: Mapping[str, float]
) -> dict[str, float]:
    """`known`, and each other kind that enough panels set beside another. By least squares:

    a row's mean level = its panel's mean + its kind's leniency
    """
    rated = np.flatnonzero(~np.isnan(levels).all(axis=1))
    levels, panels, kinds = levels[rated], panels[rated], kinds.take(rated)
    contrasts = _within(panels, np.eye(len(kinds.names))[kinds.codes])  # (rows, kinds)
    comparisons = {
        name: len(np.unique(panels[contrast != 0]))
        for name, contrast in zip(kinds.names, contrasts.T, strict=True)
    }
    compared = [
        name for name, count in comparisons.items() if name and count >= _FEWEST_COMPARISONS
    ]
    if len(compared) < 2:
        return dict(known)
    fixed = dict(known)
    if not fixed.keys() & set(compared):
        fixed[
            _REFERENCE if _REFERENCE in compared else max(compared, key=comparisons.__getitem__)
        ] = 0
    free = [at for at, name in enumerate(kinds.names) if name in compared and name not in fixed]
    # From each rating's own mean, so that it does not matter which ratings a rater skipped.
    usual = np.nansum(levels, axis=0) / np.maximum((~np.isnan(levels)).sum(axis=0), 1)
    marks = np.nanmean(levels - usual, axis=1) - _of_rows(kinds, fixed)
    found = np.linalg.lstsq(contrasts[:, free], _within(panels, marks[:, np.newaxis])[:, 0])[0]
    return fixed | {kinds.names[at]: round(float(n), 2) for at, n in zip(free, found, strict=True)}


def average_panels(
    levels: Matrix, panels: Codes, kinds: Kinds, leniency: Mapping[str, float]
) -> Matrix:
    """(rows, ratings): on each row, its panel's average. A rating that nobody gave is blank."""
    allowed = levels - _of_rows(kinds, leniency)[:, np.newaxis]
    sums = _panel_sums(panels, np.nan_to_num(allowed))
    given = _panel_sums(panels, ~np.isnan(levels))
    averages = np.divide(sums, given, out=np.full_like(sums, np.nan), where=given > 0)
    is_changed = (given > 1) | (allowed != levels)
    averages = np.where(is_changed, averages.clip(1, 5).round(_LEVEL_DECIMALS), levels)
    return averages.astype(np.float32)


def first_rows(panels: Codes) -> Positions:
    """(rows,) the first row of each row's panel."""
    _, firsts, panel = np.unique(panels, return_index=True, return_inverse=True)
    return firsts[panel]


def unknown_kinds(rows: int) -> Kinds:
    return Kinds([""], np.zeros(rows, np.intp))


def _usual_kind(value: Value) -> str | None:
    kinds = (kind for section, kind in lists() if section == "raters")
    return next((kind for kind in kinds if speaks_of(kind, str(value), "raters")), None)


def _holds_usual_kinds(values: Sequence[Value]) -> bool:
    return len(values) <= 2 * _MOST_KINDS and len(set(map(_usual_kind, values)) - {None}) >= 2


def _varies_within(people: Codes, codes: Codes) -> bool:
    """A job title may be Manager too, but seldom differs between one person's rows."""
    firsts = first_rows(people)
    repeated = np.unique(firsts[firsts != np.arange(len(people))])
    return len(np.unique(firsts[codes != codes[firsts]])) > len(repeated) / 2


def _of_rows(kinds: Kinds, leniency: Mapping[str, float]) -> NDArray[np.float64]:
    return np.array([leniency.get(name, 0.0) for name in kinds.names])[kinds.codes]


def _within(panels: Codes, values: NDArray[Any]) -> NDArray[np.float64]:
    """(rows, columns), less the mean of each row's panel."""
    return np.asarray(
        values - _panel_sums(panels, values) / np.bincount(panels)[panels, np.newaxis]
    )


def _panel_sums(panels: Codes, values: NDArray[Any]) -> NDArray[np.float64]:
    """(rows, columns): on each row, the sums over its panel."""
    sums = np.array([np.bincount(panels, column) for column in values.T], np.float64)
    return sums.T[panels]
