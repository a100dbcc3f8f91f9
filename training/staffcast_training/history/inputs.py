"""Derivations as the model's inputs: named, typed and encoded as the service will encode them."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from staffcast.bundle.history import Derivation, DerivedInput
from staffcast.intake.history.measures import Measures
from staffcast.intake.history.staff import Staff
from staffcast.schema.columns import encode_column
from staffcast.schema.fields import Field, Number
from staffcast.schema.fields.phrase import Phrase
from staffcast.values.words import header_key
from staffcast_training.columns.column import Column
from staffcast_training.columns.infer import enclosing_range, infer
from staffcast_training.columns.options import DataOptions
from staffcast_training.history.wording import describe
from staffcast_training.labels.cases import CaseInput


class Derived(NamedTuple):
    recipe: DerivedInput
    input: CaseInput


def derived_inputs(
    derivations: Iterable[Derivation],
    measures: Measures,
    staff: Staff,
    past: int,
    taken: Sequence[str],
) -> list[Derived]:
    """The staff's first `past` cases are learned from. `taken` are the other inputs' headers."""
    names, seen, derived = set(map(header_key, taken)), set(), []
    for how in derivations:
        values = measures.take(how)
        fingerprint = values.hash().to_numpy().tobytes()
        if values.head(past).drop_nulls().n_unique() < 2 or hash(fingerprint) in seen:
            continue
        seen.add(hash(fingerprint))
        name, meaning, phrase = describe(how)
        if header_key(name) in names:
            name = f"{name} ({how.sources[0].table})"
        if header_key(name) in names:
            continue
        names.add(header_key(name))
        field = _field(name, values, phrase, staff)
        encoded, _ = encode_column(field, values, date.today())
        recipe = DerivedInput(header=name, meaning=meaning, derivation=how)
        derived.append(Derived(recipe, CaseInput(field, encoded[:past], encoded[past:])))
    return derived


def _field(name: str, values: pl.Series, phrase: Phrase | None, staff: Staff) -> Field:
    if not values.dtype.is_numeric():
        labels = Column.of(values.alias(name), np.arange(len(values)))
        people = staff.cases["owner"].fill_null(0).to_numpy().astype(np.int64)
        return infer(labels, people, DataOptions(category=(name,)), None).field
    numbers = values.drop_nulls().to_numpy()
    low, high = enclosing_range(numbers)
    whole = not (numbers % 1).any()
    return Number(
        name=name, header=name, low=low, high=high, whole=whole, decimal=".", phrase=phrase
    )
