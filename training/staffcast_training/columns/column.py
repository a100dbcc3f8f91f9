"""A column as its distinct texts and a code for each row, so that each text is looked at once."""

import shlex
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from staffcast.errors import InputError
from staffcast.intake.names import holds_personal_names
from staffcast.intake.vocabulary import na_is_a_region
from staffcast.schema.columns import encode_column
from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Field
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.words import FLAGS, UnreadableError, fold, is_blank, is_empty_field

Codes = NDArray[np.int64]
Mask = NDArray[np.bool_]

_SAMPLE = 300
_CELLS_NAMED = 5
_LONGEST_WORD = 60


@dataclass(frozen=True)
class Column:
    header: str
    texts: pl.Series  # (texts,) distinct, in the order of `keys`; "" is an empty cell
    keys: pl.Series  # (texts,) without case or padding; "" for every kind of blank
    codes: NDArray[Any]  # (rows,) into `texts`
    row_numbers: NDArray[Any]  # (rows,) in the file

    @classmethod
    def of(cls, cells: pl.Series, row_numbers: NDArray[Any]) -> Self:
        cells = cells.fill_null("")
        texts = cells.unique()
        distinct = pl.DataFrame({"key": _keys(cells.name, texts), "text": texts}).sort("key")
        codes = cells.cast(pl.Enum(distinct["text"])).to_physical().to_numpy()
        return cls(cells.name, distinct["text"], distinct["key"], codes, row_numbers)

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: NDArray[Any]) -> Self:
        codes = self.codes[rows]
        present = np.bincount(codes, minlength=len(self.texts)) > 0
        if present.all():
            return replace(self, codes=codes, row_numbers=self.row_numbers[rows])
        return replace(
            self,
            texts=self.texts.filter(present),
            keys=self.keys.filter(present),
            codes=(np.cumsum(present, dtype=np.int32) - 1)[codes],
            row_numbers=self.row_numbers[rows],
        )

    @cached_property
    def counts(self) -> Codes:
        """(texts,) rows that hold each text."""
        return np.bincount(self.codes, minlength=len(self.texts))

    @cached_property
    def values(self) -> pl.Series:
        """The distinct keys, blanks aside, in order."""
        return self.keys.filter(self.keys != self.keys.shift(fill_value=""))

    @property
    def value_codes(self) -> Codes:
        """(rows,) into `values`, with -1 for a blank."""
        ranks = self.keys.rle_id().to_numpy().astype(np.int64)
        codes: Codes = (ranks - (self.keys == "").any())[self.codes]
        return codes

    @cached_property
    def filled(self) -> Mask:
        """(rows,)"""
        return self.where(self.keys != "")

    @cached_property
    def spellings(self) -> pl.Series:
        """(values,) the commonest way in which each is written."""
        table = pl.DataFrame({"key": self.keys, "text": self.texts, "rows": self.counts})
        ranked = table.filter(pl.col("key") != "").sort("key", -pl.col("rows"), "text")
        return ranked.unique("key", keep="first", maintain_order=True)["text"]

    @cached_property
    def sample(self) -> Counter[str]:
        """Filled cells, evenly spread over the sorted column."""
        ends = np.cumsum(self.counts * (self.keys != "").to_numpy())
        filled = int(self.filled.sum())
        places = np.linspace(0, filled - 1, min(filled, _SAMPLE)).round()
        return Counter(self.texts.gather(np.searchsorted(ends, places, side="right")))

    @cached_property
    def holds_names(self) -> bool:
        """Whether people are named in it. No message may then repeat its values."""
        spread = self.values.gather_every(1 + len(self.values) // _SAMPLE)
        return holds_personal_names(self.header, spread)

    def share(self, test: Callable[[str], object]) -> float:
        """About what share of the filled cells pass the test. Unreadable ones do not."""
        passed = 0
        for text, count in self.sample.items():
            try:
                if test(text):
                    passed += count
            except UnreadableError:
                continue
        return passed / max(self.sample.total(), 1)

    def where(self, texts: pl.Series) -> Mask:
        """The rows whose text is marked."""
        rows: Mask = texts.to_numpy()[self.codes]
        return rows

    def tidy(self) -> pl.Series:
        """The cells, with one spelling for each value and null for a blank."""
        return self.spellings.extend_constant(None, 1).gather(self.value_codes).alias(self.header)

    def encode(self, field: Field, fix: str) -> Matrix:
        """(rows,) as the service would read the cells."""
        numbers, problems = encode_column(field, self.texts, date.today())
        self.refuse(problems, fix)
        encoded: Matrix = numbers[self.codes]
        return encoded

    def refuse(self, problems: Mapping[int, str], fix: str) -> None:
        """Name the rows of the texts that could not be read, if there are any."""
        if not problems:
            return
        bad = np.flatnonzero(np.isin(self.codes, list(problems)))
        bad = bad[np.argsort(self.row_numbers[bad])]
        rows = ", ".join(map(str, self.row_numbers[bad[:_CELLS_NAMED]]))
        if len(bad) > _CELLS_NAMED:
            rows += f" and {len(bad) - _CELLS_NAMED:,} more"
        where = f"Column {self.header}, {'rows' if len(bad) > 1 else 'row'} {rows}"
        problem = problems[int(self.codes[bad[0]])]
        raise InputError(f"{where}: {problem}. {fix}{self._blank_hint(list(problems))}")

    def _blank_hint(self, codes: list[int]) -> str:
        """An unreadable word may be how the file says "none". A rare one is not repeated."""
        words = [code for code in codes if any(map(str.isalpha, self.texts[code]))]
        if not words:
            return ""
        commonest = max(words, key=lambda code: self.counts[code])
        if self.counts[commonest] < SMALLEST_GROUP or self.holds_names:
            return " If a word there means that there is no value, name it with --blank WORD."
        word = shlex.quote(self.texts[commonest][:_LONGEST_WORD])
        return f" If {word} means that there is no value, pass --blank {word}."


def _keys(header: str, texts: pl.Series) -> pl.Series:
    keys = texts.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ")
    words = keys.filter((keys.str.len_chars() <= len("#value!")) & ~keys.str.contains(r"\d"))
    # `false` is a blank, except in a column of yes and no.
    flags = len(keys) < _SAMPLE and all(fold(key) in FLAGS or is_blank(key) for key in keys)
    blanks = [word for word in words if (is_blank if flags else is_empty_field)(word)]
    if "na" in blanks and len(keys) < _SAMPLE and na_is_a_region(header, keys):
        blanks = [word for word in blanks if word != "na"]
    return keys.set(keys.is_in(blanks), "")
