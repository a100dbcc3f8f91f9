"""Derivations as the model's inputs: named, typed and encoded as the service will encode them."""

from collections.abc import Iterable, Sequence
from datetime import date
from itertools import chain, count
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


class InputMaker:
    def __init__(
        self, measures: Measures, staff: Staff, past: int, others: Sequence[Field]
    ) -> None:
        """The staff's first `past` cases are learned from. `others` are the main table's inputs."""
        self.measures, self._staff, self._past = measures, staff, past
        self._names = {header_key(field.header) for field in others}
        self._fingerprints: set[int] = set()

    def make(self, derivations: Iterable[Derivation]) -> list[Derived]:
        """Those that vary, and that do not repeat an earlier one."""
        derived = []
        for how in derivations:
            values = self.measures.take(how)
            fingerprint = hash(values.hash().to_numpy().tobytes())
            varies = values.head(self._past).drop_nulls().n_unique() > 1
            if varies and fingerprint not in self._fingerprints:
                self._fingerprints.add(fingerprint)
                derived.append(self._input(how, values))
        return derived

    def _input(self, how: Derivation, values: pl.Series) -> Derived:
        name, meaning, phrase = describe(how)
        names = chain([name, f"{name} ({how.sources[0].table})"], (f"{name} {n}" for n in count(2)))
        name = next(each for each in names if header_key(each) not in self._names)
        self._names.add(header_key(name))
        field = _field(name, values, phrase, self._staff)
        encoded, _ = encode_column(field, values, date.today())
        recipe = DerivedInput(header=name, meaning=meaning, derivation=how)
        return Derived(recipe, CaseInput(field, encoded[: self._past], encoded[self._past :]))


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
