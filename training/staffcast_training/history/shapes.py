"""What kind of thing a history table's columns hold, told from their values and not their names."""

import math
from dataclasses import dataclass

import polars as pl

from staffcast.bundle.history import HistorySource
from staffcast.intake.history.rows import rows_of
from staffcast.intake.history.texts import cell
from staffcast.intake.history.timeline import NEW_OWNER, position
from staffcast.intake.vocabulary import speaks_of
from staffcast.tasks import SMALLEST_GROUP

MOST_KINDS = 12  # of row or of component that get inputs of their own

_SELDOM = 150  # days between rows
_VALUE = pl.col("value")
_GAP = pl.when(~NEW_OWNER).then(pl.col("day").diff().dt.total_days())


@dataclass(frozen=True)
class Shape:
    """Of one source's values."""

    is_number: bool
    is_money: bool  # and so inflates, and is only ever compared
    is_lasting: bool  # as a department or a grade is, and an event or a measurement is not
    names_kinds: bool  # of row, as `Promotion` does. A label may do both
    distinct: int
    usual_gap: float  # days between a person's rows


def shape_of(rows: pl.DataFrame, source: HistorySource) -> Shape:
    values = rows_of(rows, source).drop_nulls("value").sort(position(), "value")
    repeats = pl.when(~NEW_OWNER).then(_VALUE.shift() == _VALUE).mean().fill_null(1)
    is_number = values["value"].dtype.is_numeric()
    is_money = is_number and source.column is not None and _is_money(source, values)
    is_event = not is_number and speaks_of("event", str(source.column))
    recurs = values.select(repeats).item() > 0.6
    usual_gap = values.select(_GAP.median()).item() or math.inf
    is_span, is_state = "length" in rows.columns, "end" in rows.columns
    # In a table about one thing, such as the unit, every row changes it.
    is_lasting = recurs or is_state or (not is_number and usual_gap > _SELDOM)
    distinct = values["value"].n_unique()
    return Shape(
        is_number=is_number,
        is_money=is_money,
        is_lasting=is_lasting and not is_event and not is_span,
        names_kinds=not is_number and (is_event or is_span or (not recurs and distinct <= 30)),
        distinct=distinct,
        usual_gap=usual_gap,
    )


def is_regular(rows: pl.DataFrame) -> bool:
    """Whether most people get a row at fixed intervals, as with snapshots and timesheets."""
    days = rows.select("owner", "day").drop_nulls().unique().sort(position())
    usual = (_GAP - _GAP.median()).abs() <= _GAP.median() / 8
    on_shared_days = pl.col("day").n_unique() < pl.len() / 50
    return bool(days.select((usual.mean() > 0.7) & on_shared_days).item())


def common_labels(rows: pl.DataFrame, header: str) -> list[str]:
    """The commonest labels, without any that could point to one person."""
    holders = rows.group_by(label=pl.col(cell(header)).cast(pl.String)).agg(pl.n_unique("owner"))
    common = holders.drop_nulls().filter(pl.col("owner") >= 4 * SMALLEST_GROUP)
    return common.sort(-pl.col("owner").cast(pl.Int64), "label")["label"].head(MOST_KINDS).to_list()


def component_of(rows: pl.DataFrame, number: str, labels: list[str]) -> str | None:
    """The column that says what each amount is of, as base pay and bonus share one column."""
    rows = rows.drop_nulls(["owner", cell(number)])
    size = (pl.col(cell(number)).abs() + 1).log()
    days = rows.select("owner", "day").n_unique()
    for header in labels:
        label = pl.col(cell(header))
        if not 1 < rows[cell(header)].n_unique() <= 4 * MOST_KINDS:
            continue
        told_apart = rows.select("owner", "day", label).n_unique() - days
        side_by_side = told_apart > max(0.9 * (rows.height - days), 0.2 * rows.height)
        spread = size - size.mean().over("owner")
        unlike = (spread.mean().over(label).std() > 0.5) & (spread.std() > 0)
        if side_by_side or rows.select(unlike).item():
            return header
    return None


def _is_money(source: HistorySource, values: pl.DataFrame) -> bool:
    typical = values.select(_VALUE.abs().median()).item() or 0
    percentage = speaks_of("proportion", str(source.column))
    return typical >= 500 or (
        speaks_of("pay", str(source.column)) and typical > 5 and not percentage
    )
