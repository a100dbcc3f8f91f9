"""Views of the examples that the search and the trees share."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from sklearn.compose import ColumnTransformer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from staffcast.schema.fields import Category, Field, Flag
from staffcast_training.examples import Examples, Rows

MOST_INDICATORS = 400
FARTHEST = 4  # standard deviations


def categories(fields: Sequence[Field]) -> list[int]:
    return [column for column, field in enumerate(fields) if isinstance(field, Category)]


def quantities(fields: Sequence[Field]) -> list[int]:
    return [at for at, field in enumerate(fields) if not isinstance(field, Category | Flag)]


def dense(examples: Examples) -> ColumnTransformer:
    """Turns fields into blank-free features of like scale, without looking at the outcome."""
    coded = categories(examples.fields)
    numbers = [column for column in range(len(examples.fields)) if column not in coded]
    standardise = make_pipeline(
        SimpleImputer(strategy="median", keep_empty_features=True),
        StandardScaler(),
        FunctionTransformer(np.clip, kw_args={"min": -FARTHEST, "max": FARTHEST}),
    )
    one_hot = OneHotEncoder(
        min_frequency=3,
        max_categories=max(4, MOST_INDICATORS // max(1, len(coded))),
        handle_unknown="ignore",
        sparse_output=False,
        dtype=np.float32,
    )
    blanks = MissingIndicator(error_on_new=False)
    return ColumnTransformer(
        [("numbers", standardise, numbers), ("blanks", blanks, numbers), ("codes", one_hot, coded)]
    )


def shuffled(examples: Examples, seed: int) -> tuple[Rows, Examples]:
    """An order that owes nothing to the file's, and the rows in it, with groups renumbered."""
    keys = np.full(len(examples), seed, np.uint64)
    for column in column_order(examples):
        keys = _scramble(keys + examples.matrix[:, column].view(np.uint32))
    order = np.lexsort((examples.outcome, keys))
    _, first, group = np.unique(examples.groups[order], return_index=True, return_inverse=True)
    return order, replace(examples.take(order), groups=first[group].astype(np.int64))


def column_order(examples: Examples) -> list[int]:
    """The columns, sorted by a digest of what they hold."""
    outcome = examples.outcome.astype(np.uint64) << np.uint64(32)
    digests = [_scramble(outcome + column.view(np.uint32)).sum() for column in examples.matrix.T]
    return sorted(range(len(digests)), key=digests.__getitem__)


def _scramble(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """A multiply-and-shift hash: keys that differ by one bit end far apart."""
    for _ in range(2):
        keys = keys * np.uint64(0x9E3779B97F4A7C15)
        keys = keys ^ (keys >> np.uint64(32))
    return keys
