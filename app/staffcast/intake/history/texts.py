"""Some columns of a long table, with each distinct text held once and read once."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date

import numpy as np
import polars as pl

from staffcast.bundle.history import HistoryTable
from staffcast.errors import InputError
from staffcast.intake.history.given import GivenTable
from staffcast.intake.history.periods import read_periods
from staffcast.schema.columns import encode_column
from staffcast.schema.fields import Number
from staffcast.schema.headers import find_header
from staffcast.tables.table import Table
from staffcast.values.date_columns import TIME_OF_DAY, read_dates
from staffcast.values.dates import DateOrder, proven_order
from staffcast.values.words import fold

Convert = Callable[[pl.Series], pl.Series]


class TextColumns:
    def __init__(self, part: GivenTable, types: Mapping[str, pl.Categorical]) -> None:
        """`frame` has a `cell` for each header in `types`, the `row` number, and a `hash` of it."""
        found = {header: find_header(part.headers, header) for header in types}
        if missing := [header for header, match in found.items() if match is None]:
            raise InputError(f"The model needs columns that it lacks: {', '.join(missing)}.")

        def compact(piece: Table) -> pl.DataFrame:
            for at, fault in piece.faults_by_position().items():
                raise InputError(f"Row {piece.row_numbers[at]} {fault}.")
            cells = {cell(h): piece.frame[str(found[h])].cast(types[h]) for h in found}
            whole = pl.DataFrame([piece.frame[header] for header in sorted(part.headers)])
            return pl.DataFrame({**cells, "row": piece.row_numbers, "hash": whole.hash_rows()})

        self.frame = pl.concat(map(compact, part.pieces()))

    def read(self, header: str, convert: Convert) -> pl.Series:
        return each_distinct(self.frame[cell(header)], convert)

    def days(self, header: str, table: HistoryTable) -> pl.Series:
        def convert(texts: pl.Series) -> pl.Series:
            read = read_periods if table.by_period and header == table.dated else read_dates
            proven = None if header in table.mixed_dates else order_shown(texts)
            days, problems = read(texts, proven or table.date_orders.get(header))
            self._refuse(header, texts, problems)
            return days

        return self.read(header, convert)

    def numbers(self, header: str, field: Number) -> pl.Series:
        def convert(texts: pl.Series) -> pl.Series:
            numbers, problems = encode_column(field, texts, date.today())
            self._refuse(header, texts, problems)
            return pl.Series(numbers, nan_to_null=True).cast(pl.Float64)

        return self.read(header, convert)

    def _refuse(self, header: str, texts: pl.Series, problems: Mapping[int, object]) -> None:
        if problems:
            first = min(problems)
            row = self.frame.filter(pl.col(cell(header)) == texts[first])["row"][0]
            raise InputError(
                f"Column {header}, row {row}: {problems[first]}. Correct or empty the cell."
            )


def order_shown(texts: pl.Series) -> DateOrder | None:
    return proven_order(texts.str.replace(TIME_OF_DAY, "").unique())


def cell(header: str) -> str:
    """A column's name among the rows, where no header can pass for one of ours."""
    return f"cell:{header}"


def each_distinct(column: pl.Series, convert: Convert) -> pl.Series:
    """Convert each distinct text of a column of categories once."""
    distinct = column.drop_nulls().unique(maintain_order=True)
    codes = distinct.to_physical().to_numpy()
    places = np.zeros(codes.max(initial=0) + 1, np.uint32)
    places[codes] = np.arange(len(codes))
    return convert(distinct.cast(pl.String)).gather(pl.Series(places).gather(column.to_physical()))


def is_among(column: pl.Series, labels: Sequence[str]) -> pl.Series:
    keys = set(map(fold, labels))

    def among(texts: pl.Series) -> pl.Series:
        return pl.Series([fold(text) in keys for text in texts], dtype=pl.Boolean)

    return each_distinct(column, among).fill_null(False)
