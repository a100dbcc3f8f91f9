"""What the data check found: each column's use, the rows left after each step, and warnings."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from staffcast.errors import InputError

Use = Literal["input", "target", "id", "date", "audit", "dropped"]


class ColumnUse(NamedTuple):
    name: str  # the header
    use: Use
    reason: str


class Step(NamedTuple):
    description: str
    rows: int  # left after the step


@dataclass
class DataCheck:
    rows: int  # as read from the file
    rows_used: int = 0  # those of the file that are learnt from
    columns: list[ColumnUse] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # facts that call for no action

    def removed(self, what: str, left: int) -> None:
        """Record a step that took rows away, if it took any."""
        if count := self.steps[-1].rows - left:
            self.steps.append(Step(f"Removed {count:,} {what}", left))


class CheckError(InputError):
    """The table cannot be trained on. `check` holds what was learned before that was clear."""

    def __init__(self, message: str, check: DataCheck) -> None:
        super().__init__(message)
        self.check = check
