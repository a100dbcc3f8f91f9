"""What a run is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from staffcast.intake.options import IntakeOptions


@dataclass(frozen=True, kw_only=True)
class RunRequest:
    file: Path
    options: IntakeOptions
    out: Path
    by: str | None = None  # None puts everyone in one workbook
    keep: Sequence[str] = ()
    group_by: Sequence[str] = ()  # for the forecast, in place of `by`
    months: int | None = None
    reasons: int = 3

    @property
    def columns(self) -> list[str]:
        return [*filter(None, [self.by]), *self.keep, *self.group_by]
