"""The measures: what a person's history, or their team's, came to on a day."""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache

import polars as pl

from staffcast.bundle.history import Derivation, HistorySource
from staffcast.intake.history.rows import rows_of
from staffcast.intake.history.series import DatedValues
from staffcast.intake.history.staff import Staff
from staffcast.intake.history.timeline import as_of
from staffcast.tasks import SMALLEST_GROUP

RECENT_MONTHS = 3  # a trend sets these against a longer time

_SOURCES_HELD = 3  # each is as long as its table
_DIGITS = 4  # so that a value sent as JSON is the value that was derived


class Measures:
    """Each method gives a value for each of the staff's cases."""

    def __init__(self, tables: Mapping[str, pl.DataFrame], staff: Staff) -> None:
        self._tables, self._staff = tables, staff
        self._day = staff.cases["day"]
        self._dated = lru_cache(_SOURCES_HELD)(
            lambda source: DatedValues(rows_of(tables[source.table], source))
        )
        self._current = cache(lambda source: self._held(source, self._day))

    def take(self, derivation: Derivation) -> pl.Series:
        measure: Callable[[Derivation], pl.Series] = getattr(self, f"_{derivation.measure}")
        values = measure(derivation)
        if not values.dtype.is_numeric():
            return values.cast(pl.String)
        values = _where(values.is_finite(), values.cast(pl.Float64).round(_DIGITS))
        if when := derivation.when:
            number = self._current(when.source).round(_DIGITS)
            holds = number >= when.limit if when.side == "or more" else number <= when.limit
            return values.set(~holds.fill_null(False), 0)
        return values

    def _value(self, how: Derivation) -> pl.Series:
        return self._current(how.source)

    def _months_since_change(self, how: Derivation) -> pl.Series:
        change = self._on(self._dated(how.source).changes, self._day)
        return _where(self._value(how).is_not_null(), self._staff.months_since(change["day"]))

    def _last_change(self, how: Derivation) -> pl.Series:
        change = self._on(self._dated(how.source).changes, self._day)
        in_this_job = (change["day"] > self._staff.cases["hired"]).fill_null(True)
        return _where(in_this_job, _difference(self._value(how), change["before"], how))

    def _growth(self, how: Derivation) -> pl.Series:
        earlier = self._held(how.source, self._staff.months_before(how.months))
        return _difference(self._value(how), earlier, how)

    def _changes(self, how: Derivation) -> pl.Series:
        changes = self._dated(how.source).changes
        since = _later(self._staff.months_before(how.months), self._staff.cases["hired"])
        count = self._on(changes, self._day)["count"]
        return count - self._on(changes, since)["count"].fill_null(0)

    def _months_since_row(self, how: Derivation) -> pl.Series:
        last = self._on(self._dated(how.source).totals, self._day)["day"]
        return _where(self._is_kept(how.source, self._day), self._staff.months_since(last))

    def _count(self, how: Derivation) -> pl.Series:
        return self._within(how.source, how.months, "count")

    def _sum(self, how: Derivation) -> pl.Series:
        return self._within(how.source, how.months, "sum")

    _days = _sum  # the value of a whole row is the length of its span

    def _mean(self, how: Derivation) -> pl.Series:
        return self._sum(how) / self._count(how)

    def _trend(self, how: Derivation) -> pl.Series:
        recent = self._mean(how.model_copy(update={"months": RECENT_MONTHS}))
        return _difference(recent, self._mean(how), how)

    def _against_peers(self, how: Derivation) -> pl.Series:
        return _difference(self._value(how), self._team_mean(how), how)

    def _team_mean(self, how: Derivation) -> pl.Series:
        """The mean of the others. In too small a group it would give their values away."""
        own = _where(self._staff.cases["employed"], self._value(how))
        others = self._group_sum(how, own.is_not_null()) - own.is_not_null()
        mean = (self._group_sum(how, own) - own.fill_null(0)) / others
        return _where(others >= SMALLEST_GROUP - 1, mean)

    def _team_size(self, how: Derivation) -> pl.Series:
        return self._group_sum(how, self._staff.cases["counted"])

    def _team_exits(self, how: Derivation) -> pl.Series:
        (team,), exits = how.groups, self._staff.exits
        exits = exits.filter("resigned") if how.resignations else exits
        teams = self._dated(team).values.drop_nulls("value")
        left = as_of(teams, exits["owner"], exits["day"])["value"].to_physical()
        totals = DatedValues(exits.with_columns(owner=left, value=1).drop_nulls("owner")).totals
        own = self._current(team).to_physical()
        until, before = (
            as_of(totals, own, days)["count"].fill_null(0)
            for days in (self._day, self._staff.months_before(how.months))
        )
        return _where(own.is_not_null(), until - before)

    def _team_exit_rate(self, how: Derivation) -> pl.Series:
        exits = self._team_exits(how)
        return exits / (exits + self._team_size(how))

    def _on(self, timeline: pl.DataFrame, days: pl.Series) -> pl.DataFrame:
        return as_of(timeline, self._staff.cases["owner"], days)

    def _held(self, source: HistorySource | None, days: pl.Series) -> pl.Series:
        """The value on each day. One from before a rehire has lapsed, unless it says otherwise."""
        assert source
        row = self._on(self._dated(source).values, days)
        if "end" in self._tables[source.table].columns:
            return row["value"]
        return _where((row["day"] > self._staff.cases["joining"]).fill_null(True), row["value"])

    def _within(self, source: HistorySource | None, months: int, total: str) -> pl.Series:
        totals = self._dated(source).totals
        since = _later(self._staff.months_before(months), self._staff.cases["joining"])
        until, before = (self._on(totals, days)[total].fill_null(0) for days in (self._day, since))
        # With most of the window before the table begins, too few rows would pass for none.
        kept = self._is_kept(source, self._staff.months_before(months // 2))
        return _where(kept, until - before)

    def _is_kept(self, source: HistorySource | None, days: pl.Series) -> pl.Series:
        """Whether the table had begun by each day."""
        assert source
        first = self._tables[source.table].select(pl.col("day").min()).to_series()
        return (days >= first).fill_null(False)

    def _group_sum(self, how: Derivation, amounts: pl.Series) -> pl.Series:
        """Over those employed who share the day and every one of the groups."""
        groups = {f"group {at}": self._current(g) for at, g in enumerate(how.groups)}
        amounts = _where(self._staff.cases["counted"], amounts.cast(pl.Float64))
        cases = pl.DataFrame({"day": self._day, **groups, "amount": amounts})
        placed = pl.all_horizontal(pl.col("day", *groups).is_not_null())
        return cases.select(pl.when(placed).then(pl.sum("amount").over("day", *groups))).to_series()


def _difference(value: pl.Series, other: pl.Series, how: Derivation) -> pl.Series:
    return value / other - 1 if how.relative else value - other


def _later(days: pl.Series, others: pl.Series) -> pl.Series:
    return pl.select(pl.max_horizontal(pl.lit(days.alias("a")), pl.lit(others))).to_series()


def _where(condition: pl.Series, values: pl.Series) -> pl.Series:
    return pl.select(pl.when(condition).then(values)).to_series()
