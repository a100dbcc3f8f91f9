"""A table that passed the data check."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from staffcast.bundle.history import HistoryRecipe
from staffcast.bundle.reading import Reading
from staffcast.schema.encoder import Matrix
from staffcast_training.columns.check import DataCheck
from staffcast_training.examples import Examples, Rows

_FOLDS = 5


class CurrentStaff(NamedTuple):
    """Those employed on a dated table's last day. What becomes of them is not yet known."""

    day: np.datetime64
    matrix: Matrix  # (people, the examples' fields)
    months_apart: int | None  # of the rosters, where exits are only known to fall between two


@dataclass(frozen=True, kw_only=True)
class Dataset:
    examples: Examples  # in an order that does not depend on the file's
    check: DataCheck
    audit: pl.DataFrame  # text columns kept for auditing, a row for each example
    protected: dict[str, str]  # what a column of `audit` holds, such as "sex", "race" or "age"
    outcome: str  # finishes "the chance that ..."
    id_header: str | None
    exit_header: str | None
    reading: Reading
    history: HistoryRecipe
    people: int  # how many the model would score at one time
    horizon_months: int | None = None
    current: CurrentStaff | None = None
    split_by_date: tuple[Rows, Rows] | None = None
    split_description: str = (
        "A random fifth of the rows is held out for testing. Equal rows, and one person's rows, "
        "stay on one side."
    )

    def split(self, seed: int) -> tuple[Rows, Rows]:
        """(training, test) rows. A row whose window crosses the cut in time is in neither."""
        return self.split_by_date or next(self.examples.folds(_FOLDS, seed))
