"""Data frames in, and predictions or records out."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from staffcast.errors import Problem, RecordError
from staffcast.inference.predictor import Predictor
from staffcast.inference.results import results
from staffcast.schema.columns import Contexts, encode_frame, find_header, match_headers
from staffcast.schema.encoder import Encoded, Matrix
from staffcast.schema.evidence import needs_evidence
from staffcast.schema.fields import Field, Tenure
from staffcast.schema.records import EMPLOYEE_ID, LONGEST_ID, LONGEST_TEXT, Record, id_keys
from staffcast.tables.cells import as_text, values_as_text
from staffcast.tables.layout import column_names
from staffcast.tables.table import Table
from staffcast.values.dates import DAYS_PER_YEAR

_BAD_ID = Problem(EMPLOYEE_ID, f"expected text of at most {LONGEST_ID} characters")


def predict_frame(predictor: Predictor, frame: Any, today: date) -> Any:
    """A prediction for each row, in the kind of frame that was given."""
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        frame = frame.lazy().collect()
        found = _predict(predictor, frame.columns, frame.to_series, today)
        if id_column := find_id(predictor, frame.columns):
            found.insert_column(0, frame[id_column].alias(EMPLOYEE_ID))
        return found

    import pandas as pd

    headers = column_names([str(name) for name in frame.columns])
    found = _predict(predictor, headers, lambda at: _from_pandas(frame.iloc[:, at]), today)
    answer = pd.DataFrame({column.name: column.to_numpy() for column in found}, frame.index)
    if id_column := find_id(predictor, headers):
        answer.insert(0, EMPLOYEE_ID, frame.iloc[:, headers.index(id_column)].array)
    return answer.astype({"prediction": "boolean"})


def find_id(predictor: Predictor, headers: Sequence[str]) -> str | None:
    return find_header(headers, *id_keys(predictor.manifest.id_header))


def encode_table(
    fields: Sequence[Field], table: Table, today: date, contexts: Contexts | None = None
) -> Encoded:
    encoded = encode_frame(fields, table.frame, today, contexts)
    for at, fault in table.faults_by_position().items():
        encoded.problems[at] = [Problem("row", fault)]
    return encoded


def read_records(predictor: Predictor, table: Table, today: date) -> Iterator[Record | RecordError]:
    """An upload's rows as records, whose inputs mean the same without the rest of the file."""
    fields, frame = predictor.manifest.inputs, table.frame
    encoded = encode_table(fields, table, today)
    columns = zip(fields, match_headers(fields, frame.columns), encoded.matrix.T, strict=True)
    inputs = pl.DataFrame({f.name: _standalone(f, frame[h], read, today) for f, h, read in columns})
    id_column = find_id(predictor, frame.columns)
    ids = frame[id_column].to_list() if id_column else [None] * frame.height
    for at, (employee_id, cells) in enumerate(zip(ids, inputs.iter_rows(named=True), strict=True)):
        if at in encoded.problems:
            yield RecordError(encoded.problems[at])
        elif employee_id and (len(employee_id) > LONGEST_ID or "\0" in employee_id):
            yield RecordError([_BAD_ID])
        else:
            yield Record(employee_id, cells, encoded.matrix[at].tolist())


def _standalone(field: Field, cells: pl.Series, readings: Matrix, today: date) -> pl.Series:
    """The cells as they came, except that those settled by their column are spelled plainly."""
    plain = pl.Series(readings, nan_to_null=True)
    settled = needs_evidence(field, cells)
    if settled.any():
        if isinstance(field, Tenure):
            days = (plain.cast(pl.Float64) * DAYS_PER_YEAR).round()
            plain = pl.select(today - pl.duration(days=pl.lit(days))).to_series()
        cells = as_text(plain).zip_with(settled, cells)
    return cells.str.head(LONGEST_TEXT)


def _predict(
    predictor: Predictor, headers: list[str], column_at: Callable[[int], pl.Series], today: date
) -> pl.DataFrame:
    fields = predictor.manifest.inputs
    columns = {name: column_at(headers.index(name)) for name in match_headers(fields, headers)}
    cells = {name: c if c.dtype.is_numeric() else as_text(c) for name, c in columns.items()}
    return results(predictor, encode_frame(fields, pl.DataFrame(cells), today))


def _from_pandas(column: Any) -> pl.Series:
    """By way of NumPy, since Polars' own conversion needs pyarrow."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iufb":
        return pl.Series(column.to_numpy())
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "M":
        return pl.Series(column.to_numpy().astype("datetime64[D]"))
    return values_as_text(column.astype(object).to_numpy(na_value=None).tolist())
