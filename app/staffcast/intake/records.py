"""Reading one record. Records nearly always repeat their keys, so keys are matched only once."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
from pydantic import Field, StrictBool, TypeAdapter, ValidationError

from staffcast.bundle.manifest import Manifest
from staffcast.errors import Problem, RecordError
from staffcast.intake.layout import Layout, given_twice
from staffcast.schema.encoder import Encoder
from staffcast.schema.fields import Context
from staffcast.schema.records import LONGEST_TEXT, describe
from staffcast.values.words import Value, fold

MOST_KEYS = 2000
LONGEST_KEY = 500  # a longer one is no header, and is ignored

_KEPT_LAYOUTS = 256
_KEPT_CHARACTERS = 20_000  # in one layout's keys

_Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]  # an int passes too
_Text = Annotated[str, Field(strict=True, max_length=LONGEST_TEXT)]
_Value = Annotated[_Number | _Text | StrictBool | None, Field(union_mode="left_to_right")]
_check_values = TypeAdapter(list[_Value]).validator.validate_python
_context_of = lru_cache(16)(Context)


class RecordLayout(Layout):
    def __init__(self, manifest: Manifest, keys: Sequence[Any]) -> None:
        if len(keys) > MOST_KEYS:
            raise RecordError([Problem("record", f"has more than {MOST_KEYS:,} keys")])
        super().__init__(manifest, usable_keys(keys))
        self.input_keys = [found[0] for found in self.inputs.values() if found]
        self.uses_names = self.input_keys == list(self.inputs)
        self.other_keys = list(set(keys).difference(self.input_keys))


class RecordParser:
    def __init__(self, manifest: Manifest, encoder: Encoder, blanks: Sequence[str] = ()) -> None:
        self.manifest, self._encoder = manifest, encoder
        self._names = [field.name for field in manifest.inputs]
        self._blanks = {fold(word) for word in (*manifest.reading.blanks, *blanks)}
        self._layouts: dict[frozenset[Any], RecordLayout] = {}

    def tidy(self, record: object) -> dict[str, Any]:
        """The record, with None for each of the words that stand for a blank."""
        if not isinstance(record, dict):
            raise RecordError([Problem("record", "expected a JSON object")])
        if not self._blanks:
            return record
        return {key: None if fold(v) in self._blanks else v for key, v in record.items()}

    def layout(self, record: Mapping[str, Any]) -> RecordLayout:
        keys = frozenset(record)  # some languages give each object's keys in another order
        layout = self._layouts.get(keys)
        if layout is None:
            layout = RecordLayout(self.manifest, list(record))
            if len(self._layouts) >= _KEPT_LAYOUTS:
                self._layouts = {}
            if sum(len(str(key)) for key in keys) <= _KEPT_CHARACTERS:
                self._layouts[keys] = layout
        return layout

    def inputs(self, record: dict[str, Any], layout: RecordLayout) -> dict[str, Value]:
        """The values as they were sent, by name."""
        if layout.uses_names:  # a copy takes half the time of a new dict
            inputs = record.copy()
            for key in layout.other_keys:
                del inputs[key]
            try:
                _check_values([*inputs.values()])
                return inputs
            except ValidationError:
                pass  # checked again below, where the problems are named
        if layout.missing:
            raise RecordError([Problem(name, "is missing") for name in layout.missing])
        return dict(zip(self._names, self._checked(record, layout.input_keys), strict=False))

    def encode(
        self,
        record: dict[str, Any],
        layout: RecordLayout,
        inputs: dict[str, Value],
        today: date,
        contexts: Mapping[str, Context] | None = None,
    ) -> list[float]:
        """`contexts` has what the other records prove, by name, where that matters."""
        row = self._encoder.encode(inputs, _context_of(today), contexts)
        for name, (_, *others) in layout.doubled.items():
            at = self._names.index(name)
            for key in others:
                keys = [*layout.input_keys[:at], key, *layout.input_keys[at + 1 :]]
                other = dict(zip(self._names, self._checked(record, keys), strict=True))
                again = self._encoder.encode(other, Context(today), contexts)
                if not np.array_equal(np.float32(row[at]), np.float32(again[at]), equal_nan=True):
                    raise RecordError([given_twice(name)])
        return row

    def _checked(self, record: dict[str, Any], keys: list[str]) -> list[Value]:
        values = list(map(record.__getitem__, keys))
        try:
            _check_values(values)
        except ValidationError as error:  # its own details would repeat the record
            places = dict.fromkeys(int(e["loc"][0]) for e in error.errors(include_input=False))
            wrong = [self.manifest.inputs[at] for at in places]
            raise RecordError([Problem(f.name, f"expected {describe(f)}") for f in wrong]) from None
        return values


def usable_keys(keys: Sequence[Any]) -> list[str]:
    return [key for key in keys if isinstance(key, str) and len(key) <= LONGEST_KEY]
