"""One column of a history table, as each person's values over time."""

from functools import cached_property

import polars as pl

from staffcast.intake.history.timeline import NEW_OWNER, last_of_each_day, position

_VALUE, _DAY, _END = pl.col("value"), pl.col("day"), pl.col("end")


class DatedValues:
    """Whatever is worked out for a row comes from that row and earlier ones alone."""

    def __init__(self, rows: pl.DataFrame) -> None:
        """`rows` is as `read_rows` gives it, with a `value`. A blank cell changes nothing."""
        self._rows = rows.drop_nulls("value")

    @cached_property
    def totals(self) -> pl.DataFrame:
        """For each owner and day, the `count` and the `sum` of their values so far."""
        rows = self._rows.select("owner", "day", "value").sort(position(), "value")
        running = rows.select(
            "owner",
            "day",
            count=_VALUE.cum_count().over("owner").cast(pl.Int64),
            sum=_VALUE.to_physical().cast(pl.Float64).cum_sum().over("owner"),
        )
        return last_of_each_day(running)

    @cached_property
    def values(self) -> pl.DataFrame:
        """For each owner and day, the `value` from then on: null once it has ended."""
        rows = self._in_order()
        values = last_of_each_day(rows).select("owner", "day", "value")
        if "end" not in rows.columns:
            return values
        return pl.concat([values, _after_endings(rows)]).sort(position())

    @cached_property
    def changes(self) -> pl.DataFrame:
        """Each new `value`, with the one `before` it and the `count` of changes so far."""
        values = self.values.drop_nulls("value")
        changes = values.filter(NEW_OWNER | (_VALUE.shift() != _VALUE))
        return changes.with_columns(
            before=pl.when(~NEW_OWNER).then(_VALUE.shift()),
            count=pl.int_range(pl.len()).over("owner"),
        )

    def _in_order(self) -> pl.DataFrame:
        """The rows, with the one that prevails last in each day. The file's order has no say."""
        given = [name for name in ("effective", "sequence") if name in self._rows.columns]
        rows = self._rows.sort(position(), *given, "value")
        if rows.select((position() == position().shift()).any()).item():
            rows = _with_tie_breaks(rows).sort(position(), *given, "lasts", "is_new", "value")
        if "effective" in given:
            # A late correction to an old row does not undo what has taken effect since.
            rows = rows.filter(position("effective") == position("effective").cum_max())
        return rows


def _with_tie_breaks(rows: pl.DataFrame) -> pl.DataFrame:
    """Of a day's rows, the last is one that outlasts the day, and that brings something new."""
    day_begins = position() != position().shift()
    rows = rows.with_columns(earlier=pl.when(day_begins & ~NEW_OWNER).then(_VALUE.shift()))
    return rows.with_columns(
        lasts=(_END > _DAY).fill_null(True) if "end" in rows.columns else True,
        is_new=_VALUE.ne_missing(pl.first("earlier").over(position())),
    )


def _after_endings(rows: pl.DataFrame) -> pl.DataFrame:
    """What holds on the day after a row ends, if no other starts then: an older row, or none."""
    next_covers = (
        ~NEW_OWNER.shift(-1, fill_value=True)
        & (_DAY.shift(-1) <= _END)
        & (_END.shift(-1) > _END).fill_null(True)
    )
    days = (
        rows.filter(_END.is_not_null() & ~next_covers)
        .select("owner", day=pl.max_horizontal(_END, _DAY) + pl.duration(days=1))
        .unique()
        .join(rows, on=["owner", "day"], how="anti")
    )
    older = rows.select("owner", "value", "end", since="day").with_row_index()
    in_force = (
        days.lazy()
        .join(older.lazy(), on="owner")
        .filter(pl.col("since") <= _DAY, (_END >= _DAY).fill_null(True))
        .group_by("owner", "day")
        .agg(_VALUE.sort_by("index").last())
    )
    return days.lazy().join(in_force, on=["owner", "day"], how="left").collect()
