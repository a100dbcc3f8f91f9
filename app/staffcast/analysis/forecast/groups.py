"""Sorting people into groups by one or more columns, and which groups may be named."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from staffcast.analysis.forecast.intervals import Labels
from staffcast.analysis.forecast.results import BLANK
from staffcast.intake.cells import Cells
from staffcast.intake.names import holds_names
from staffcast.intake.vocabulary import blanks_among, protected_kind_of, speaks_of
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.numbers import small_number
from staffcast.values.words import fold

_MOST_LEVELS = 12  # with more distinct numbers than this, a column is a quantity


@dataclass(frozen=True)
class GroupColumn:
    header: str
    names: list[str | None]  # as first written, in folded order; None is a blank
    codes: Labels  # (people,) into `names`

    @classmethod
    def of(cls, header: str, cells: Cells) -> Self:
        """Spellings of one value are one group."""
        used, codes = np.unique(cells.codes, return_inverse=True)
        values = [cells.values[code] for code in used.tolist()]
        blanks = blanks_among(header, values)
        keys = ["" if value in blanks else fold(value) for value in values]
        spellings = dict(zip(reversed(keys), reversed(values), strict=True))
        numbers = {key: number for number, key in enumerate(sorted(spellings))}
        names = [str(spellings[key]).strip() if key else None for key in numbers]
        return cls(header, names, np.array([numbers[key] for key in keys])[codes])

    @cached_property
    def is_impersonal(self) -> bool:
        """Whether even a rare value says nothing of its holder, as with a department's name."""
        shared = np.bincount(self.codes)[self.codes] >= SMALLEST_GROUP
        if shared.mean() < 0.5:  # free text, ids or dates
            return False
        if protected_kind_of(self.header) or speaks_of("pay", self.header):
            return False
        numbers = sum(small_number(name) is not None for name in self.names)
        return numbers <= _MOST_LEVELS and not holds_names(self.header, self.names)


class Groups(NamedTuple):
    """Each combination of the columns' values that someone has."""

    columns: Sequence[GroupColumn]
    labels: Labels  # (people,)
    first_members: Labels  # (groups,)

    @classmethod
    def of(cls, columns: Sequence[GroupColumn], people: int) -> Self:
        labels, first_members = np.zeros(people, np.intp), np.zeros(1, np.intp)
        for column in columns:
            combined = labels * len(column.names) + column.codes
            _, first_members, labels = np.unique(combined, return_index=True, return_inverse=True)
        return cls(columns, labels, first_members)

    def values(self, group: int) -> list[str | None]:
        member = self.first_members[group]
        return [column.names[column.codes[member]] for column in self.columns]

    def name(self, group: int) -> str | None:
        values = self.values(group)
        return values[0] if len(values) == 1 else " / ".join(value or BLANK for value in values)

    @property
    def may_name_small_groups(self) -> bool:
        return all(column.is_impersonal for column in self.columns)
