"""A table with a row for each rater, as one row for each person."""

from dataclasses import dataclass

import numpy as np

from staffcast.bundle.reading import Raters
from staffcast.errors import InputError
from staffcast.intake.cells import Cells
from staffcast.intake.raters import (
    Kinds,
    average_panels,
    find_rater_header,
    first_rows,
    measure_leniency,
    number_panels,
    read_kinds,
    unknown_kinds,
)
from staffcast.schema.encoder import Matrix
from staffcast.values.wording import count_of
from staffcast_training.columns.check import DataCheck, Step
from staffcast_training.columns.column import Codes, Column, Mask
from staffcast_training.columns.options import DataOptions
from staffcast_training.examples import Rows

# With no column of raters, repeated ids are panels only if they are the rule, and agree.
_ROWS_A_PANEL = 1.4
_AGREEING = 0.98


@dataclass(frozen=True)
class TrainingPanels:
    header: str | None
    codes: Codes  # (rows,)
    kinds: Kinds

    def average(self, levels: Matrix, check: DataCheck) -> tuple[Matrix, Raters]:
        """On each of the table's rows, its panel's ratings. And what scoring must know."""
        leniency = measure_leniency(levels, self.codes, self.kinds, {})
        allowances = [f"{kind} {extra:+.2f}" for kind, extra in leniency.items()]
        if allowances:
            check.notes.append(
                "Some kinds of rater mark the same people higher. Before averaging, this many "
                f"levels are taken off: {', '.join(allowances)}."
            )
        averages = average_panels(levels, self.codes, self.kinds, leniency)
        return averages, Raters(header=self.header, leniency=leniency)

    def one_row_each(self, rows: Rows, outcome: Mask, check: DataCheck) -> Rows:
        """Of the rows that have an outcome, one for each panel, with the outcome that most give."""
        codes = self.codes[rows]
        share = (np.bincount(codes, outcome) / np.maximum(np.bincount(codes), 1))[codes]
        check.steps.append(Step("Averaged each person's raters", len(np.unique(codes))))
        if disputed := len(np.unique(codes[(share > 0) & (share < 1)])):
            check.warnings.append(
                f"The rows of {count_of(disputed, 'person', 'people')} disagree on the outcome, "
                "and the majority is taken. If they are of different reviews, add a Period column."
            )
        agreeing = np.flatnonzero(np.where(outcome, share > 0.5, share < 0.5))
        kept: Rows = rows[agreeing[np.unique(first_rows(codes[agreeing]))]]
        check.removed("people whose rows are evenly split on the outcome", len(kept))
        return kept


def find_training_panels(
    columns: dict[str, Column], people: Codes, options: DataOptions
) -> TrainingPanels | None:
    def cells(header: str) -> Cells:
        return Cells(columns[header].keys.to_list(), columns[header].codes)

    others = [header for header in columns if header not in {*options.roles, *options.allow}]
    codes = number_panels(others, cells, people)
    count = len(np.unique(codes))
    if count == len(codes):
        if options.rater:
            raise InputError("--rater needs several rows with one id. Name the ids with --id COL.")
        return None
    if header := options.rater or find_rater_header(others, cells, people):
        spelled = Cells(columns[header].texts.to_list(), columns[header].codes)
        return TrainingPanels(header, codes, read_kinds(header, spelled, {}))
    outcome = columns[str(options.target)].value_codes
    agreeing = np.mean((outcome == outcome[first_rows(codes)]) | (outcome < 0))
    if len(codes) >= _ROWS_A_PANEL * count and agreeing >= _AGREEING:
        return TrainingPanels(None, codes, unknown_kinds(len(codes)))
    return None
