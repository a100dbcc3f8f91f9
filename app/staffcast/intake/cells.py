"""A column, whether it came from records or from a table."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from staffcast.errors import Problem
from staffcast.values.dates import DateOrder
from staffcast.values.words import Value

Positions = NDArray[np.intp]  # of rows, counted from 0
Problems = dict[int, list[Problem]]  # by position
Order = DateOrder | Literal["mixed"] | None


class Cells(NamedTuple):
    """A column as its distinct values and a code for each row, so that each is read once."""

    values: list[Value]
    codes: NDArray[Any]  # (rows,) into `values`

    def map(self, read: Callable[[Value], Any], dtype: DTypeLike) -> NDArray[Any]:
        """(rows,)"""
        readings: NDArray[Any] = np.array([read(value) for value in self.values], dtype)[self.codes]
        return readings
