"""The panels of raters in a source that is being scored."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from staffcast.bundle.manifest import Manifest
from staffcast.intake.cells import Positions
from staffcast.intake.raters import (
    Codes,
    Kinds,
    average_panels,
    find_rater_header,
    first_rows,
    measure_leniency,
    number_panels,
    read_kinds,
    unknown_kinds,
)
from staffcast.intake.snapshots import Standings, number_people
from staffcast.intake.source import Ids, Source
from staffcast.schema.encoder import Matrix

_MOST_SEARCHED_COLUMNS = 100  # each costs a pass over the rows


class Panels(NamedTuple):
    people: Codes
    codes: Codes
    kinds: Kinds
    leniency: dict[str, float]  # as training measured it

    @property
    def span_periods(self) -> bool:
        """Whether anyone has more than one panel."""
        return len(np.unique(self.codes)) > len(np.unique(self.people))

    def shared(self, standings: Standings, choose: np.ufunc) -> Standings:
        """On each row, the one standing that `choose` makes of those in its panel."""
        chosen = np.zeros(len(standings), standings.dtype)
        chosen[self.codes] = standings
        choose.at(chosen, self.codes, standings)
        return np.asarray(chosen[self.codes])

    def average(self, levels: Matrix, rows: Positions) -> tuple[Matrix, Positions]:
        """For each of these rows: its panel's average over them, and the first of them in it."""
        codes, kinds = self.codes[rows], self.kinds.take(rows)
        leniency = measure_leniency(levels[rows], codes, kinds, self.leniency)
        return average_panels(levels[rows], codes, kinds, leniency), rows[first_rows(codes)]


def find_panels(manifest: Manifest, source: Source, ids: Ids) -> Panels | None:
    """None unless the source says who gave each row, or the model was trained on panels."""
    if manifest.task != "performance" or not len(source.row_numbers):
        return None
    saved, hashes = manifest.reading.raters, ids.hashes()
    leniency = saved.leniency if saved else {}
    people = number_people(hashes)
    if len(np.unique(people)) == len(people) and not source.layout.raters:
        return None
    taken = set(chain(*source.layout.inputs.values(), *source.layout.ids))
    others = [header for header in source.headers if header not in taken][:_MOST_SEARCHED_COLUMNS]
    header = source.header(saved.header) if saved and saved.header else None
    header = header or find_rater_header(others, source.cells, people)
    if header:
        kinds = read_kinds(header, source.cells(header), leniency)
    elif saved:
        kinds = unknown_kinds(len(people))
    else:
        return None
    return Panels(people, number_panels(others, source.cells, people), kinds, leniency)
