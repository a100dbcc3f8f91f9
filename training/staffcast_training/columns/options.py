"""What the user says about a table. Columns are named by header, in any letter case."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

from staffcast.errors import InputError
from staffcast.schema.headers import find_header
from staffcast.tasks import Task
from staffcast.values.dates import DateOrder
from staffcast.values.numbers import DecimalMark
from staffcast.values.scales import WordedScale
from staffcast.values.words import header_key

Scale = tuple[float, float]

DEFAULT_HORIZON = 12
EVERY_COLUMN = ""  # the key of a per-column setting that was given without a column

_ONE_COLUMN = ("target", "id", "hired", "exited", "snapshot_date", "exit_reason", "rater")
_MANY_COLUMNS = ("drop", "allow", "audit", "category", "history_id", "history_date")
_PER_COLUMN = ("date_order", "decimal", "scale")
_ONLY_FOR_RATINGS = ("scale", "levels", "rater")
_ONLY_WITH_DATES = ("hired", "horizon", "as_of", "exit_reason", "history")


@dataclass(frozen=True, kw_only=True)
class DataOptions:
    target: str | None = None
    positive: tuple[str, ...] = ()
    id: str | None = None
    drop: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    audit: tuple[str, ...] = ()
    category: tuple[str, ...] = ()
    hired: str | None = None
    exited: str | None = None
    snapshot_date: str | None = None
    horizon: int | None = None  # months
    as_of: date | None = None
    exit_reason: str | None = None
    resignation: tuple[str, ...] = ()
    date_order: Mapping[str, DateOrder] = field(default_factory=dict)
    decimal: Mapping[str, DecimalMark] = field(default_factory=dict)
    scale: Mapping[str, Scale] = field(default_factory=dict)
    levels: tuple[WordedScale, ...] = ()  # worded scales, beside the usual ones
    rater: str | None = None
    encoding: str | None = None
    blanks: tuple[str, ...] = ()  # words that stand for an empty cell
    history: tuple[Path, ...] = ()  # dated tables about the same people
    history_id: tuple[str, ...] = ()  # each settles it for the tables that have such a column
    history_date: tuple[str, ...] = ()

    @property
    def dated(self) -> bool:
        """Whether the outcome is worked out from dates."""
        return bool(self.exited or self.snapshot_date)

    @property
    def roles(self) -> dict[str, str]:
        """The option that gives a column a role of its own, by header."""
        return {header: name for name in _ONE_COLUMN if (header := getattr(self, name))}

    @property
    def named(self) -> set[str]:
        """The columns whose use the user has settled."""
        return {*self.roles, *self.drop, *self.allow, *self.audit}

    def resolved(self, headers: Sequence[str]) -> Self:
        """The same options, with each column spelled as the table spells it."""

        def find(option: str, name: str) -> str:
            return find_header(headers, name) or _no_such_column(option, name, headers)

        found: dict[str, Any] = {}
        for option in _ONE_COLUMN:
            found[option] = (name := getattr(self, option)) and find(option, name)
        for option in _MANY_COLUMNS:
            found[option] = tuple(find(option, name) for name in getattr(self, option))
        for option in _PER_COLUMN:
            settings = getattr(self, option).items()
            found[option] = {name and find(option, name): value for name, value in settings}
        return replace(self, **found)

    def validate(self, task: Task) -> None:
        """Refuse options that contradict each other, or that would be silently ignored."""
        self._validate_outcome(task)
        for option in _ONLY_FOR_RATINGS:
            if getattr(self, option) and task != "performance":
                raise InputError(f"{_flag(option)} is for performance ratings. Leave it out.")
        if self.resignation and not self.exit_reason:
            raise InputError("--resignation needs --exit-reason COL, the column that holds it.")
        if (self.history_id or self.history_date) and not self.history:
            raise InputError("--history-id and --history-date describe the tables of --history.")
        claims = [(getattr(self, option), option) for option in _ONE_COLUMN]
        claims += [(header, "drop") for header in self.drop]
        claims += [(header, "allow") for header in self.allow if header != self.id]
        claimed: dict[str, str] = {}
        for header, option in claims:
            if header and claimed.setdefault(header, option) != option:
                both = f"{_flag(claimed[header])} and {_flag(option)}"
                raise InputError(f"{header} is given to both {both}. Choose one.")

    def _validate_outcome(self, task: Task) -> None:
        if self.dated and task != "attrition":
            raise InputError("Only attrition is learned from dates. Use --target COL.")
        if self.exited and not (self.hired or self.snapshot_date):
            raise InputError("--exited needs --hired COL, to know who was employed when.")
        if self.dated and self.positive:
            raise InputError("--positive does not apply when the outcome comes from dates.")
        if self.dated:
            return
        if given := [option for option in _ONLY_WITH_DATES if getattr(self, option)]:
            raise InputError(
                f"{_flag(given[0])} applies to attrition from dates. Give --hired COL and "
                "--exited COL, or --snapshot-date COL."
            )
        if not self.target:
            dates = ", or give --hired COL and --exited COL" if task == "attrition" else ""
            raise InputError(f"Name the outcome column with --target COL{dates}.")


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def _no_such_column(option: str, name: str, headers: Sequence[str]) -> str:
    by_key = {header_key(header): header for header in headers}
    if close := get_close_matches(header_key(name), by_key, n=1):
        hint = f"Did you mean {by_key[close[0]]}?"
    else:
        more = " and more" if len(headers) > 40 else ""
        hint = f"The columns are {', '.join(headers[:40])}{more}."
    raise InputError(f"{_flag(option)}: the table has no column {name}. {hint}")
