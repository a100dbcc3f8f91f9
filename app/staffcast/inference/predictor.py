"""A model as Python callers meet it."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date, datetime
from operator import eq
from pathlib import Path
from types import NoneType
from typing import Any

import numpy as np

from staffcast.inference.listed import Listing, numbered_answers
from staffcast.inference.model import LoadedModel, Prediction
from staffcast.intake.history_files import HistoryFile
from staffcast.intake.options import IntakeOptions
from staffcast.values.dates import DateOrder
from staffcast.values.horizons import read_horizon

_STRETCH_ROWS = 10_000
_PLAIN_TYPES = frozenset({int, str, float, bool, NoneType})


class Predictor(LoadedModel):
    def predict(
        self,
        data: Any,
        *,
        as_of: date | None = None,
        horizon: int | str | None = None,
        include_leavers: bool = False,
        id_column: str | None = None,
        date_order: DateOrder | None = None,
        blanks: Sequence[str] = (),
        history: Sequence[str | HistoryFile] = (),
    ) -> Any:
        """Score one record, a list of records, or a pandas or Polars data frame.

        One record gives one prediction, or raises RecordError. A list gives a list and a frame
        gives a frame, in order. A row that is not scored has `skipped` or `error` instead.
        `as_of` is the day asked about: today, by default. `horizon` is months, such as 6 or "6m".
        `history` lists the dated tables that the model derives inputs from, as paths or frames.
        """
        day = as_of.date() if isinstance(as_of, datetime) else as_of or date.today()
        model = self.at_horizon(read_horizon(horizon) if isinstance(horizon, str) else horizon, day)
        is_frame = hasattr(data, "columns")
        options = IntakeOptions(
            day=day,
            include_leavers=include_leavers,
            id_column=id_column,
            date_order=date_order,
            blanks=[blanks] if isinstance(blanks, str) else blanks,
            history=_history_files(history),
            answer_repeats=not is_frame,
        )
        if is_frame:
            from staffcast.inference.frames import predict_frame  # Polars is slow to import

            return predict_frame(model, data, options)
        if isinstance(data, Mapping) or hasattr(data, "to_dict"):  # or one row of a pandas frame
            has_options = any([id_column, date_order, blanks, options.history])
            given = options if has_options else None
            return model.answer([self.intake.record(_as_json(dict(data)), day, given)])[0]

        roster = self.intake.records([_as_json(record) for record in data], options)
        results, listing = [], Listing[Prediction](roster, dict, dict)
        for rows, people in roster.stretches(_STRETCH_ROWS):
            answers = numbered_answers(model, roster, people, roster.records(people))
            results += listing.in_place(rows, people, answers)
        return results


def _history_files(history: Any) -> list[HistoryFile]:
    is_one = isinstance(history, str | Path) or hasattr(history, "columns")
    files = [history] if is_one else history
    return [Path(file) if isinstance(file, str) else file for file in files]


def _as_json(record: object) -> object:
    """Python has values that a request cannot hold: dates, NumPy's numbers, and NaN for a blank."""
    if type(record) is dict and _are_plain(record.values()):
        return record
    if not isinstance(record, Mapping):
        return record
    return {
        key: value if type(value) in (int, str) else _json_value(value)
        for key, value in record.items()
    }


def _are_plain(values: Collection[object]) -> bool:
    """Only NaN differs from itself."""
    return _PLAIN_TYPES.issuperset(map(type, values)) and all(map(eq, values, values))


def _json_value(value: object) -> object:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float | date) and value != value:  # NaN, or pandas' NaT
        return None
    return value.isoformat() if isinstance(value, date) else value
