"""Spans of whole months, and the one definition of "a month later"."""

import re
from datetime import date
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from staffcast.errors import InputError

Days = NDArray[np.datetime64]  # NaT where there is no date

LONGEST_HORIZON = 120  # months

_SPAN = re.compile(r"([0-9]{1,3}) ?(m|months?|y|years?)")


def read_horizon(text: str) -> int:
    """The months in a span such as `6m` or `2 years`."""
    if span := _SPAN.fullmatch(text.strip().lower()):
        months = int(span[1]) * (12 if span[2].startswith("y") else 1)
        if 1 <= months <= LONGEST_HORIZON:
            return months
    raise InputError(
        "--horizon (in a request, ?horizon=) takes months or years from 1m to 10y, "
        "such as 6m or 2y."
    )


def stated_months(horizon: str | None) -> int | None:
    """The months in an answer's `horizon`, such as "6 months" or "none"."""
    return None if horizon is None or horizon == "none" else int(horizon.split()[0])


@overload
def add_months(days: date, months: int) -> date: ...
@overload
def add_months(days: Days | np.datetime64, months: ArrayLike) -> Days: ...
def add_months(days: Any, months: Any) -> date | Days:
    """The same day of a later month. A month's last day stays the last."""
    if isinstance(days, date):
        return date.fromisoformat(str(add_months(np.datetime64(days, "D"), months)))
    month = days.astype("datetime64[M]")
    last = end_of_month(month + np.asarray(months).astype("timedelta64[M]"))
    same = last.astype("datetime64[M]") + (days - month)
    return np.where(days == end_of_month(days), last, np.minimum(same, last))


def end_of_month(days: Days | np.datetime64) -> Days:
    next_month = np.asarray(days).astype("datetime64[M]") + np.timedelta64(1, "M")
    last: Days = next_month - np.timedelta64(1, "D")
    return last
