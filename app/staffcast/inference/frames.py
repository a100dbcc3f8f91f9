"""A data frame's results, in the kind of frame that it is."""

from typing import Any

import polars as pl

from staffcast.inference.model import LoadedModel
from staffcast.inference.results import results
from staffcast.intake.frames import is_polars
from staffcast.intake.options import IntakeOptions


def predict_frame(model: LoadedModel, frame: Any, options: IntakeOptions) -> Any:
    found = results(model, model.intake.frame(frame, options))
    if is_polars(frame):
        return found

    import pandas as pd

    return pd.DataFrame({column.name: _for_pandas(column) for column in found}, frame.index)


def _for_pandas(column: pl.Series) -> Any:
    """NumPy has no blank for a whole number or a boolean, and would make 1042.0 of an id."""
    import pandas as pd

    if column.dtype == pl.Boolean:
        return pd.array(column.to_numpy(), "boolean")
    if column.dtype.is_integer() and column.has_nulls():
        return pd.array(column.to_list(), "Int64")
    return column.to_numpy()
