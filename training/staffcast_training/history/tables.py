"""The history tables as the data check looks at them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from staffcast.errors import InputError
from staffcast.intake.history.given import GivenTable, naming, open_tables
from staffcast.values.words import header_key
from staffcast_training.columns.check import ColumnUse, Use
from staffcast_training.columns.column import Column
from staffcast_training.columns.options import EVERY_COLUMN, DataOptions

_DIGITS = re.compile(r"[\W_]*(?:q?\d+[\W_]*)+", re.IGNORECASE)


class NotHistoryError(InputError):
    """The table has no ids, or no dates."""


@dataclass
class CheckedTable:
    name: str
    parts: list[GivenTable]
    columns: dict[str, Column]
    uses: dict[str, tuple[Use, str]] = field(default_factory=dict)  # settled so far, by header

    @property
    def unsettled(self) -> list[Column]:
        return [column for header, column in self.columns.items() if header not in self.uses]

    def named(self, names: Sequence[str]) -> list[str]:
        """The headers that an option's values refer to."""
        keys = set(map(header_key, names))
        return [header for header in self.columns if header_key(header) in keys]

    def own_options(self, options: DataOptions) -> DataOptions:
        """The options that name this table's columns, spelled as it spells them."""
        lists = ("allow", "category", "history_id", "history_date")
        own: dict[str, Any] = {name: tuple(self.named(getattr(options, name))) for name in lists}
        for name in ("date_order", "decimal"):
            own[name] = {
                header: value
                for column, value in getattr(options, name).items()
                for header in (self.named([column]) if column else [EVERY_COLUMN])
            }
        return replace(options, drop=tuple(self.named(options.drop + options.audit)), **own)

    def leave_out(self, reason: str) -> None:
        self.uses |= {column.header: ("dropped", reason) for column in self.unsettled}

    def report(self) -> list[ColumnUse]:
        known = (header for header in self.columns if header in self.uses)
        return [ColumnUse(f"{header} ({self.name})", *self.uses[header]) for header in known]


def read_tables(options: DataOptions) -> list[CheckedTable]:
    """Files that differ only by a number in their name, such as a year, are one table."""
    alike: dict[tuple[str, frozenset[str]], list[GivenTable]] = defaultdict(list)
    for given in open_tables(options.history, options.encoding, options.blanks):
        alike[without_dates(given.name), frozenset(given.headers)].append(given)
    tables: list[CheckedTable] = []
    for (stem, _), parts in alike.items():
        name = stem if stem and len(parts) > 1 else parts[0].name
        if any(table.name == name for table in tables):
            raise InputError(f"Two different history tables are called {name}. Rename one.")
        with naming(name):
            tables.append(CheckedTable(name, parts, _columns(parts)))
    return tables


def without_dates(name: str) -> str:
    return _DIGITS.sub("", name)


def all_headers(main: Sequence[str], tables: Sequence[CheckedTable]) -> list[str]:
    """The columns that an option may name. Where tables share one, the first spells it."""
    others = {header_key(h): h for table in reversed(tables) for h in table.columns}
    own = set(map(header_key, main))
    return [*main, *(header for key, header in others.items() if key not in own)]


def require_roles(options: DataOptions, main: Sequence[str]) -> None:
    for header in (*options.roles, *options.audit):
        if header not in main:
            raise InputError(
                f"{header} is a column of a history table. The id, the hire and exit, and columns "
                "to audit must be in the main table."
            )


def _columns(parts: Sequence[GivenTable]) -> dict[str, Column]:
    pieces = [piece for part in parts for piece in part.pieces()]
    frame = pl.concat((piece.frame for piece in pieces), how="diagonal")
    if frame.is_empty():
        raise InputError("It has no rows under its header. Export it again, or leave it out.")
    numbers = pl.concat(piece.row_numbers for piece in pieces).to_numpy()
    return {cells.name: Column.of(cells, numbers) for cells in frame}
