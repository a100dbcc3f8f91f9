"""A history table's rows, typed and dated as the data check read them."""

from collections.abc import Sequence
from functools import partial

import polars as pl

from staffcast.bundle.history import HistorySource, HistoryTable
from staffcast.intake.history.given import GivenTable, naming
from staffcast.intake.history.staff import Staff
from staffcast.intake.history.texts import TextColumns, cell, each_distinct, is_among
from staffcast.intake.history.timeline import position
from staffcast.intake.vocabulary import blanks_among
from staffcast.values.words import fold

_TIME_OF_DAY = r"[T ](\d{1,2}):(\d\d)(?::(\d\d))?(?:\.\d+)? ?([APap][Mm])?"


def read_rows(
    table: HistoryTable, parts: Sequence[GivenTable], columns: Sequence[str], staff: Staff
) -> pl.DataFrame:
    """The `owner` of each row, the `day` from which it counts, and a `cell` of each column.

    Where the table has them: the day on which the row is `effective`, the `end` of its values, a
    `sequence` within the day, and the `length` of its span in days. A stranger's row has no owner.
    """
    types = {header: pl.Categorical(pl.Categories.random()) for header in (*table.dating, *columns)}
    read = []
    for part in parts:
        with naming(part.name):
            read.append(_read_part(table, TextColumns(part, types), columns, staff))
    rows = _without_ignored(pl.concat(read).filter(pl.col("hash").is_first_distinct()).drop("hash"))
    labels = [header for header in columns if header not in table.numbers]
    return rows.with_columns(_one_spelling(header, rows[cell(header)]) for header in labels)


def rows_of(rows: pl.DataFrame, source: HistorySource) -> pl.DataFrame:
    """The staff's rows, with the source's `value` in place of the cells."""
    if source.only:
        header, label = source.only
        rows = rows.filter(is_among(rows[cell(header)], [label]))
    whole_row = pl.col("length") if "length" in rows.columns else pl.lit(1)
    value = pl.col(cell(source.column)) if source.column else whole_row
    return rows.select(pl.exclude("^cell:.*$"), value=value).drop_nulls("owner")


def _read_part(
    table: HistoryTable, texts: TextColumns, columns: Sequence[str], staff: Staff
) -> pl.DataFrame:
    days = partial(texts.days, table=table)
    if table.sequence:
        sequence = texts.read(table.sequence, lambda cells: cells.cast(pl.Float64, strict=False))
    else:
        sequence = texts.read(table.recorded or table.dated, _seconds_into_day)
    rows = texts.frame.select(
        "hash",
        owner=texts.read(table.id, staff.owners),
        day=days(table.dated),
        sequence=sequence.fill_null(0),
    )
    for header in columns:
        number = table.numbers.get(header)
        cells = texts.numbers(header, number) if number else texts.frame[cell(header)]
        rows = rows.with_columns(cells.alias(cell(header)))
    if table.ends:
        rows = rows.with_columns(end=days(table.ends))
    if table.began:
        rows = rows.with_columns(length=(rows["day"] - days(table.began)).dt.total_days() + 1)
    if table.recorded:
        entered = days(table.recorded)
        entered = entered.set(entered.is_in(table.bulk_loads), None)
        known = pl.when(pl.col("day").is_not_null()).then(pl.max_horizontal("day", entered))
        rows = rows.with_columns(effective="day", day=known)
    ignored = pl.repeat(False, rows.height, eager=True)
    for header, labels in table.ignored.items():
        ignored |= is_among(texts.frame[cell(header)], labels)
    return rows.with_columns(ignored=ignored).drop_nulls("day")


def _without_ignored(rows: pl.DataFrame) -> pl.DataFrame:
    """An ignored row must not show through the end that it put to the row before."""
    if "end" in rows.columns:
        began = rows.filter("ignored").select(position()).to_series().drop_nulls().implode()
        cut_short = position("end").is_in(began) | (position("end") + 1).is_in(began)
        rows = rows.with_columns(end=pl.when(~cut_short).then("end"))
    return rows.filter(~pl.col("ignored")).drop("ignored")


def _seconds_into_day(texts: pl.Series) -> pl.Series:
    hour, minute, second, half = texts.str.extract_groups(_TIME_OF_DAY).struct.unnest()
    hours = hour.cast(pl.Float64)
    hours = (hours % 12 + 12 * (half.str.to_lowercase() == "pm").cast(pl.Int8)).fill_null(hours)
    return 3600 * hours + 60 * minute.cast(pl.Float64) + second.cast(pl.Float64).fill_null(0)


def _one_spelling(header: str, labels: pl.Series) -> pl.Series:
    """`Sales` and `SALES` are one label, and `n/a` is none."""

    def respell(texts: pl.Series) -> pl.Series:
        blanks = blanks_among(header, texts.to_list())
        spellings = {fold(text): text for text in reversed(texts) if text not in blanks}
        ordered = pl.Enum([spellings[key] for key in sorted(spellings)])
        return pl.Series([spellings.get(fold(text)) for text in texts], dtype=ordered)

    return each_distinct(labels, respell).alias(labels.name)
