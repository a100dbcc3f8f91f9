"""How the data check read the history tables, and how each input is derived from them."""

from collections.abc import Collection
from datetime import date
from typing import Literal

from pydantic import BaseModel

from staffcast.schema.fields import Number
from staffcast.values.dates import DateOrder

Measure = Literal[
    "value",
    "months_since_change",
    "last_change",
    "growth",
    "changes",
    "months_since_row",
    "count",
    "days",
    "sum",
    "mean",
    "trend",
    "against_peers",
    "team_mean",
    "team_size",
    "team_exits",
    "team_exit_rate",
]


class HistoryTable(BaseModel, frozen=True):
    """Columns are named by their header in training."""

    name: str  # of the file or sheet, for messages
    headers: tuple[str, ...]  # all of them, by which the table is recognised later
    id: str
    dated: str  # the day from which a row counts
    by_period: bool = False  # `dated` names a month or the like, and means its last day
    ends: str | None = None  # the last day on which a row's values hold
    began: str | None = None  # where `dated` closes a span, such as an absence: its first day
    recorded: str | None = None  # a row does not count before it was entered
    bulk_loads: tuple[date, ...] = ()  # days on which old rows were entered anew
    sequence: str | None = None  # orders one day's changes
    days_covered: int = 0  # from its first row to its last
    date_orders: dict[str, DateOrder] = {}
    mixed_dates: tuple[str, ...] = ()  # whose order holds although some cells show the other
    numbers: dict[str, Number] = {}  # every other column holds labels
    ignored: dict[str, tuple[str, ...]] = {}  # rows with these labels are not history

    @property
    def dating(self) -> list[str]:
        """The columns that say whose a row is, and when it counts."""
        headers = (self.id, self.dated, self.ends, self.began, self.recorded, self.sequence)
        return [header for header in headers if header] + list(self.ignored)


class HistorySource(BaseModel, frozen=True):
    """One column of a table, or with no column, the rows themselves."""

    table: str
    column: str | None = None
    only: tuple[str, str] | None = None  # a header and a label, such as one component of pay


class Condition(BaseModel, frozen=True):
    """On the day, a number is at least the limit, or at most."""

    source: HistorySource
    side: Literal["or more", "or less"]
    limit: float


class Derivation(BaseModel, frozen=True):
    measure: Measure
    source: HistorySource | None = None  # a team's size and exits have none
    months: int = 0  # how far back the measure looks
    relative: bool = False  # a difference is given as a fraction, as befits money
    groups: tuple[HistorySource, ...] = ()  # peers, or a team, share all of these
    resignations: bool = False  # of a team's exits, only these count
    when: Condition | None = None  # for anyone else, the input is zero

    @property
    def sources(self) -> tuple[HistorySource, ...]:
        sources = (self.source, *self.groups, self.when.source if self.when else None)
        return tuple(source for source in sources if source)


class DerivedInput(BaseModel, frozen=True):
    header: str  # a plain name, shared with the model's input
    meaning: str
    derivation: Derivation

    @property
    def tables(self) -> list[str]:
        return list(dict.fromkeys(source.table for source in self.derivation.sources))


class HistoryRecipe(BaseModel, frozen=True):
    tables: tuple[HistoryTable, ...] = ()  # every table given in training, needed or not
    inputs: tuple[DerivedInput, ...] = ()

    def columns_needed(self) -> dict[str, list[str]]:
        """The columns that the inputs are derived from, by table."""
        needed: dict[str, list[str]] = {}
        for derived in self.inputs:
            for source in derived.derivation.sources:
                headers = needed.setdefault(source.table, [])
                for header in (source.column, source.only[0] if source.only else None):
                    if header and header not in headers:
                        headers.append(header)
        return needed

    def keeping(self, headers: Collection[str]) -> "HistoryRecipe":
        """The recipe for just these inputs."""
        inputs = tuple(derived for derived in self.inputs if derived.header in headers)
        return HistoryRecipe(tables=self.tables, inputs=inputs)
