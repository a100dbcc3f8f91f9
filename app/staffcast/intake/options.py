"""What a caller may say about the people whom they send."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, Self

from staffcast.bundle.reading import Reading
from staffcast.intake.history_files import HistoryFile
from staffcast.values.dates import DateOrder


@dataclass(frozen=True, kw_only=True)
class IntakeOptions:
    day: date = field(default_factory=date.today)
    id_column: str | None = None
    date_order: DateOrder | None = None
    blanks: Sequence[str] = ()  # beside those that training was given
    sheet: str | None = None
    encoding: str | None = None
    history: Sequence[HistoryFile] = ()
    columns: Sequence[str] = ()  # that other options name, and that a history table may hold

    include_leavers: bool = False
    include_future_hires: bool = False
    compare_rows: bool = True  # to find snapshots, and people who are listed twice
    answer_repeats: bool = False  # a caller's own list may hold one person twice, on purpose

    def for_everyone(self) -> Self:
        """For a door whose answers have no place for a row that is passed over."""
        return replace(self, include_leavers=True, include_future_hires=True, compare_rows=False)

    def for_reader(self, saved: Reading) -> dict[str, Any]:
        """What the reader of files is told: these options, over those saved in training."""
        return {
            "sheet": self.sheet,
            "encoding": self.encoding or saved.encoding,
            "blanks": (*saved.blanks, *self.blanks),
        }
