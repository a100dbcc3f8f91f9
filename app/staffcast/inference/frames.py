"""A data frame's results, in the kind of frame that it is."""

from typing import Any

from staffcast.inference.model import LoadedModel
from staffcast.inference.results import results
from staffcast.intake.frames import is_polars
from staffcast.intake.options import IntakeOptions


def predict_frame(model: LoadedModel, frame: Any, options: IntakeOptions) -> Any:
    found = results(model, model.intake.frame(frame, options))
    if is_polars(frame):
        return found

    import pandas as pd

    answer = pd.DataFrame({column.name: column.to_numpy() for column in found}, frame.index)
    # NumPy has no blank for these types, and would make 1042.0 of an id.
    whole = [column for column in found if column.dtype.is_integer() and column.has_nulls()]
    answer = answer.assign(**{c.name: pd.array(c.to_list(), "Int64") for c in whole})
    return answer.astype({"prediction": "boolean"})
