"""The people on one day. Intake makes a roster from anything, and every layer above takes one."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from staffcast.errors import InputError
from staffcast.intake.cells import Cells, Positions, Problems
from staffcast.intake.employment import EXPLANATIONS, LEAVERS, Employment, Standing
from staffcast.intake.source import Ids, Source
from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Rating
from staffcast.schema.records import Record
from staffcast.values.words import Value

_AVERAGE_DECIMALS = 6


class SkippedProblem(BaseModel):
    field: str
    message: str
    rows: int


class Skipped(BaseModel):
    """The rows that count in no figure."""

    rows: int = Field(description="Those that could not be read.")
    problems: list[SkippedProblem]
    already_left: int
    reasons: dict[str, int] = Field(description="Rows passed over, leavers among them, by reason.")
    about_the_rest: tuple[str, ...] = Field((), exclude=True)  # the roster's warnings

    def warnings(self) -> list[str]:
        found = [f"Rows passed over: {rows:,}. {why}" for why, rows in self.reasons.items()]
        if self.rows:
            causes = "; ".join(f"{each.field}: {each.message}" for each in self.problems[:3])
            found.append(f"Rows left out as unreadable: {self.rows:,} ({causes}).")
        return [*found, *self.about_the_rest]


@dataclass(frozen=True, kw_only=True)
class Roster:
    """It has every row of its source. A row is scored, or passed over, or in error."""

    day: date
    source: Source
    ids: Ids
    employment: Employment
    standings: NDArray[np.uint8]  # (rows,) of Standing
    passed_over: NDArray[np.bool_]  # (rows,)
    problems: Problems  # of rows that are not passed over
    encoded: Matrix  # (rows, inputs); only the rows of `people` mean anything
    # Where a person has a row for each rater: the row whose answer each later one shows.
    answered_by: dict[int, int] = field(default_factory=dict)
    averaged: tuple[Rating, ...] = ()  # the inputs, if `encoded` holds averages over raters
    warnings: tuple[str, ...] = ()  # that hold for everyone, such as of history that is out of date

    def __len__(self) -> int:
        return len(self.standings)

    @cached_property
    def people(self) -> Positions:
        """The rows that are scored."""
        scored = ~self.passed_over
        scored[list(self.problems)] = False
        return np.flatnonzero(scored)

    @cached_property
    def matrix(self) -> Matrix:
        """(people, inputs)"""
        return self.encoded if len(self.people) == len(self) else self.encoded[self.people]

    def column(self, name: str, option: str) -> Cells:
        """The people's values in the column that an option names."""
        header = self.source.header(name)
        if header is None:
            raise InputError(f"{option}: the data has no such column. Check its spelling.")
        values, codes = self.source.cells(header)
        return Cells(values, codes[self.people])

    def explanation(self, at: int) -> str:
        """Why a row is not that of someone employed on the day."""
        return self.source.asides.get(at) or EXPLANATIONS[Standing(self.standings[at])]

    def records(self, people: Positions) -> list[Record]:
        """Some of `people`, as the decision log needs them."""
        matrix = self.encoded[people]
        warnings: list[tuple[str, ...]] = [self.warnings] * len(people)
        for at in np.flatnonzero(self.standings[people]).tolist():
            warnings[at] += (self.explanation(int(people[at])),)
        if doubts := self.employment.problems:
            for at, row in enumerate(people.tolist()):
                warnings[at] += tuple(f"They may have left. {p}." for p in doubts.get(row, ()))
        inputs = self._averages(matrix) if self.averaged else self.source.inputs(people, matrix)
        return list(map(Record, self.ids.at(people), inputs, matrix, warnings))

    def stretches(self, rows: int) -> Iterator[tuple[Positions, Positions]]:
        return (self.stretch(start, rows) for start in range(0, len(self), rows))

    def stretch(self, start: int, rows: int) -> tuple[Positions, Positions]:
        """A run of this many rows, and the people among them."""
        first, last = self.people.searchsorted([start, start + rows])
        return np.arange(start, min(start + rows, len(self))), self.people[first:last]

    def skipped(self) -> Skipped:
        problems = Counter(problem for found in self.problems.values() for problem in found)
        standings = self.standings[self.passed_over & (self.standings != Standing.OTHER_RATER)]
        counts = enumerate(np.bincount(standings).tolist())
        return Skipped(
            rows=len(self.problems),
            problems=[SkippedProblem(**p._asdict(), rows=n) for p, n in problems.most_common()],
            already_left=int(np.isin(standings, LEAVERS).sum()),
            reasons={EXPLANATIONS[Standing(code)]: rows for code, rows in counts if rows},
            about_the_rest=self.warnings,
        )

    def _averages(self, matrix: Matrix) -> list[dict[str, Value]]:
        """What the model was given, so that the log gives the same answer without the raters."""
        names = [rating.name for rating in self.averaged]
        levels = matrix.astype(np.float64).round(_AVERAGE_DECIMALS).T
        scaled = np.array([r.on_scale(of) for r, of in zip(self.averaged, levels, strict=True)]).T
        values = scaled.round(_AVERAGE_DECIMALS).astype(object)
        values[np.isnan(scaled)] = None
        return [dict(zip(names, row, strict=True)) for row in values.tolist()]
