"""One of a list of labels."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from staffcast.schema.fields.base import BLANK, Context, Named
from staffcast.values.numbers import bare_number
from staffcast.values.words import Value, fold, is_empty_field


@dataclass(frozen=True, kw_only=True)
class Category(Named):
    """The position in `categories`. Unseen and rare values share the code after the last."""

    kind: Literal["category"] = "category"
    categories: tuple[str, ...]

    @property
    def unseen(self) -> int:
        return len(self.categories)

    @cached_property
    def _codes(self) -> dict[Value, int]:
        exact: dict[Value, int] = {text: code for code, text in enumerate(self.categories)}
        return {**{fold(text): code for text, code in exact.items()}, **exact}

    @cached_property
    def _codes_by_number(self) -> dict[float | None, int]:
        """A spreadsheet turns `01` into 1 or 1.0. That holds where no other category is a 1."""
        numbers = [bare_number(text) for text in self.categories]
        counts = Counter(numbers)
        return {n: code for code, n in enumerate(numbers) if n is not None and counts[n] == 1}

    def read(self, value: Value, context: Context) -> float:
        if (code := self._codes.get(value)) is not None:
            return code
        if value is not None and (code := self._codes.get(fold(value))) is not None:
            return code
        if is_empty_field(value):
            return BLANK
        return self._codes_by_number.get(bare_number(value), self.unseen)
