"""A target column that a model can learn from. The intake says which values mean yes."""

from collections.abc import Sequence

import numpy as np

from staffcast.errors import InputError
from staffcast.intake.outcomes import Tally, named_resignations, positive_values, unclear_outcome
from staffcast.tasks import Task
from staffcast_training.columns.calendar import is_date
from staffcast_training.columns.column import Column, Mask


def read_outcome(task: Task, column: Column, positive: Sequence[str]) -> tuple[Mask, str]:
    """The rows with the positive outcome, and the values that were taken to mean it."""
    _require_both_outcomes(task, column)
    chosen = positive_values(task, column.header, _tally(column), positive)
    if not chosen:
        raise unclear_outcome(task, column.header, _tally(column))
    return _rows_holding(column, chosen), " or ".join(chosen)


def read_resignations(reasons: Column, resignation: Sequence[str]) -> tuple[Mask, list[str]]:
    """The rows whose exit reason counts as leaving, and those reasons."""
    chosen = named_resignations(reasons.header, _tally(reasons), resignation)
    return _rows_holding(reasons, chosen), chosen


def _require_both_outcomes(task: Task, column: Column) -> None:
    if len(column.values) > 2 and is_date(column):
        advice = "Give --target a column of yes and no"
        if task == "attrition":
            advice += f", or learn from dates with --hired COL --exited {column.header!r}"
        raise InputError(f"{column.header} holds dates, not outcomes. {advice}.")
    if len(column.values) < 2:
        advice = ""
        if not column.filled.all():
            advice = " A blank is not read as a no: fill those cells in."
        elif task == "attrition":
            advice = " Some systems hide leavers unless asked for them."
        raise InputError(
            f"{column.header} holds one outcome at most, in {column.filled.sum():,} of "
            f"{len(column):,} rows, and a model needs both.{advice}"
        )


def _tally(column: Column) -> Tally:
    rows = np.bincount(column.value_codes + 1, minlength=len(column.values) + 1)[1:]
    return dict(zip(column.spellings, rows.tolist(), strict=True))


def _rows_holding(column: Column, spellings: list[str]) -> Mask:
    keys = column.values.filter(column.spellings.is_in(spellings))
    return column.where(column.keys.is_in(keys.to_list()))
