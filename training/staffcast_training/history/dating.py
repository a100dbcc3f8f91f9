"""From which day each of a history table's rows counts.

In doubt the later day is taken: too late only wastes a row, while too early leaks the future.
"""

from datetime import date
from typing import Any

import polars as pl

from staffcast.bundle.history import HistoryTable
from staffcast.errors import InputError
from staffcast.intake.history.periods import named_period_end, read_periods
from staffcast.intake.history.texts import order_shown
from staffcast.intake.vocabulary import header_role, speaks_of
from staffcast.values.dates import DateOrder
from staffcast_training.columns.calendar import is_date, read_days
from staffcast_training.columns.column import Column
from staffcast_training.columns.infer import is_numeric
from staffcast_training.columns.options import DataOptions
from staffcast_training.history.tables import CheckedTable, NotHistoryError

_NEARLY_ALL = 0.95
_LONGEST_DELAY = 120  # days within which a system records most changes
_OWNER = pl.col("owner")


class Dating:
    def __init__(self, table: CheckedTable, owners: pl.Series, options: DataOptions) -> None:
        self._table, self._owners, self._options = table, owners, options
        self._told = list(options.history_date)
        self._orders: dict[str, DateOrder] = {}
        self._periods: set[str] = set()
        self.days = {
            column.header: self._read(column)
            for column in table.unsettled
            if column.header in self._told or (column.header not in options.drop and _dates(column))
        }

    def describe(self, id_header: str) -> HistoryTable:
        others = [header for header in self.days if self._dates_rows(header)]
        stamps = [h for h in others if speaks_of("recording", h) and h not in self._told]
        start, end = self._start_and_end([h for h in others if h not in stamps] or stamps)
        settings = self._span(start, end) if end else {"dated": start}
        dated = settings["dated"]
        settings |= self._recording(dated, [h for h in others if h not in (start, end)])
        if "recorded" in settings:
            settings.pop("ends", None)  # when an end was filled in is not on record
        table = HistoryTable(
            name=self._table.name,
            headers=tuple(self._table.columns),
            id=id_header,
            by_period=dated in self._periods or (not end and self._stands_for_months(dated)),
            sequence=next((c.header for c in self._table.unsettled if _is_sequence(c)), None),
            date_orders=self._orders,
            mixed_dates=tuple(
                header
                for header, order in self._orders.items()
                if order_shown(self._table.columns[header].texts) not in (None, order)
            ),
            **settings,
        )
        self._record(table)
        return table

    def _read(self, column: Column) -> pl.Series:
        if _names_periods(column, told=column.header in self._told):
            self._periods.add(column.header)
            days, problems = read_periods(column.texts, None)
            column.refuse(
                dict.fromkeys(problems, "expected a month, such as 2024-03"), "Correct it."
            )
            return days.gather(column.codes)
        read, order = read_days(column, self._options)
        if order:
            self._orders[column.header] = order
        return pl.Series(read)

    def _dates_rows(self, header: str) -> bool:
        """Not a date about the person, such as their birth or their next review."""
        if header in self._told or len(self.days) == 1:
            return True
        if speaks_of("another event", header) or not self.days[header].count():
            return False
        people = self._frame(day=header).group_by("owner").agg(pl.n_unique("day"), pl.len())
        return _share(people.filter(pl.col("len") > 1), pl.col("day") == 1) < _NEARLY_ALL

    def _start_and_end(self, headers: list[str]) -> tuple[str, str | None]:
        if not headers:
            raise NotHistoryError(
                "None of its columns dates the rows. A history table needs the day on which each "
                "row took effect: add one, or name it with --history-date COL."
            )
        snapshots = [h for h in headers if header_role(h) == "snapshot date"]
        ends = [h for h in headers if speaks_of("ending", h) and h not in self._told]
        filled = [h for h in headers if self.days[h].count() > len(self._owners) / 2] or headers
        rest = [h for h in filled if h not in ends] or filled
        named = self._told or [h for h in snapshots if h in rest]
        starts = named or [h for h in rest if speaks_of("taking effect", h)] or rest
        if len(starts) == 2 and not ends:
            for start, end in (starts, starts[::-1]):
                if self._follows(start, end):
                    return start, end
        if len(starts) > 1:
            raise InputError(
                f"Its rows could be dated by {' or '.join(starts)}. Say from which a row counts "
                "with --history-date COL."
            )
        if starts[0] in snapshots:
            return starts[0], None
        following = (h for h in ends if h != starts[0] and self._follows(starts[0], h))
        return starts[0], next(following, None)

    def _span(self, start: str, end: str) -> dict[str, Any]:
        """A job holds from its start. An absence, or a month's hours, is only known at its end."""
        rows = self._frame(start=start, end=end).drop_nulls("start").unique().sort("owner", "start")
        length = (pl.col("end") - pl.col("start")).dt.total_days()
        is_last = _OWNER.ne_missing(_OWNER.shift(-1))
        gap = (pl.col("start").shift(-1) - pl.col("end")).dt.total_days()
        rows = rows.with_columns(length=length, is_last=is_last, gap=gap)
        if start in self._told or _share(rows.filter("is_last"), pl.col("end").is_null()) > 0.1:
            return {"dated": start, "ends": end}
        usual = pl.col("length").median()
        if _share(rows, (pl.col("length") - usual).abs() <= usual / 8) > 0.7:
            return {"dated": end}
        if _share(rows.filter(~pl.col("is_last")), pl.col("gap") <= 1) > 0.5:
            return {"dated": start, "ends": end}
        return {"dated": end, "began": start}

    def _recording(self, dated: str, headers: list[str]) -> dict[str, Any]:
        """The column, if any, that tells when rows were entered, and not when last touched."""
        for header in sorted(headers, key=lambda h: not speaks_of("recording", h)):
            rows = self._frame(day=dated, entered=header).drop_nulls()
            rows = rows.with_columns(delay=(pl.col("entered") - pl.col("day")).dt.total_days())
            loads = rows.group_by("entered").agg(pl.len(), pl.median("delay"))
            loads = loads.filter(pl.col("len") > rows.height / 50, pl.col("delay") > _LONGEST_DELAY)
            bulk: list[date] = sorted(loads["entered"])
            rest = rows.filter(~pl.col("entered").is_in(bulk))
            prompt = _share(rest, pl.col("delay") <= _LONGEST_DELAY) > 0.8
            late = _share(rest, pl.col("delay") > 0) > 0
            if prompt and late and rest.height > len(self._owners) / 4:
                return {"recorded": header, "bulk_loads": tuple(bulk)}
        return {}

    def _stands_for_months(self, header: str) -> bool:
        """Monthly rows dated the 1st may hold what happened in the rest of their month."""
        rows = self._frame(day=header).drop_nulls().unique().sort("owner", "day")
        gaps = rows.select(gap=pl.col("day").diff().over("owner").dt.total_days()).drop_nulls()
        firsts = _share(rows, pl.col("day").dt.day() == 1) > _NEARLY_ALL
        return firsts and _share(gaps, pl.col("gap") <= 31) > 0.5

    def _follows(self, start: str, end: str) -> bool:
        rows = self._frame(start=start, end=end).drop_nulls()
        return _share(rows, pl.col("end") < pl.col("start")) < 1 - _NEARLY_ALL

    def _frame(self, **headers: str) -> pl.DataFrame:
        days = {name: self.days[header] for name, header in headers.items()}
        return pl.DataFrame({"owner": self._owners, **days}).drop_nulls("owner")

    def _record(self, table: HistoryTable) -> None:
        reasons = {
            table.ends: "The last day on which a row holds.",
            table.began: "The first day of a span, which counts once it has ended.",
            table.recorded: "When a row was entered. It does not count before then.",
            table.sequence: "The order of one day's changes.",
            table.dated: "A row counts from the last day of this period."
            if table.by_period
            else "A row counts from this day.",
        }
        uses = self._table.uses
        uses |= dict.fromkeys(self.days, ("dropped", "Dates that are not needed."))
        uses |= {header: ("date", reason) for header, reason in reasons.items() if header}


def _dates(column: Column) -> bool:
    return is_date(column) or _names_periods(column, told=False)


def _names_periods(column: Column, *, told: bool) -> bool:
    """Numbers such as 2024 or 202403 need a header that says so."""
    if column.share(named_period_end) < _NEARLY_ALL:
        return False
    return told or not is_numeric(column) or speaks_of("period", column.header)


def _is_sequence(column: Column) -> bool:
    return speaks_of("sequence", column.header) and is_numeric(column)


def _share(rows: pl.DataFrame, condition: pl.Expr) -> float:
    return float(rows.select(condition.fill_null(False).mean()).item() or 0)
