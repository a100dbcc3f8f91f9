"""Choosing the field that reads a column: a flag, a number or a category."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from staffcast.errors import InputError
from staffcast.intake.outcomes import are_flags
from staffcast.intake.vocabulary import speaks_of
from staffcast.schema.encoder import Matrix
from staffcast.schema.evidence import EITHER_MARK
from staffcast.schema.fields import LARGEST, Category, Field, Flag, Number
from staffcast.schema.fields.phrase import Phrase
from staffcast.schema.records import EMPLOYEE_ID
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.durations import TimeUnit, is_duration, largest_unit
from staffcast.values.numbers import DecimalMark, bare_number, decimal_mark, spell_number
from staffcast.values.wording import count_of
from staffcast.values.words import FLAGS, fold, header_key, snake_case
from staffcast_training.columns.column import Codes, Column
from staffcast_training.columns.identity import holds_codes
from staffcast_training.columns.options import EVERY_COLUMN, DataOptions

MOST_CATEGORIES = 250  # a column of codes with more is taken for something else
_MOST_NAMED = 1000  # a city has this many job titles

_CURRENCY = r"\p{Sc}|[A-Z]{3}"
_GRADE = re.compile(r"[\d.,]+ ?[^y年년]|P\d.", re.IGNORECASE)  # 3M and 2D need not be times
_EVIDENCE = 2000


class Input(NamedTuple):
    field: Field
    values: Matrix  # (rows,)
    description: str


def infer(column: Column, people: Codes, options: DataOptions, mark: DecimalMark | None) -> Input:
    """`mark` is the decimal mark that the table's other columns prove."""
    if column.header not in options.category:
        if is_flag(column):
            flag = Flag(name=column.header, header=column.header)
            return Input(flag, column.encode(flag, "Correct it."), "Yes or no.")
        labels = holds_codes(column) and len(column.values) <= MOST_CATEGORIES
        if unit := _time_unit(column):
            return _number(column, None, unit)
        if is_numeric(column) and not labels:
            return _number(column, _settle_mark(column, options, mark))
    return _category(column, people)


def is_flag(column: Column) -> bool:
    return len(column.values) <= len(FLAGS) and are_flags(column.values.to_list())


def is_numeric(column: Column) -> bool:
    """Mostly numbers. A short list with words in it, such as 1, 2, 3 and 4+, is not."""
    enough = 0.9 if len(column.values) <= 20 else 0.6
    return column.share(spell_number) >= enough or _time_unit(column) is not None


def _time_unit(column: Column) -> TimeUnit | None:
    """The unit in which to count a column of lengths of time. Bands, such as 10+ years, are not."""
    lengths = [text for text in column.sample if is_duration(text)]
    if all(_GRADE.fullmatch(text) for text in lengths):
        return None
    if column.share(is_duration) < (1 if len(column.values) <= 20 else 0.8):
        return None
    unit = largest_unit(lengths)
    has_bare_numbers = column.share(bare_number) > 0  # beside "6 months", 5 may well be years
    return None if has_bare_numbers and unit != "years" else unit


def proven_mark(columns: Iterable[Column]) -> DecimalMark | None:
    marked = (column.texts.filter(column.texts.str.contains(r"[.,]")) for column in columns)
    return decimal_mark(text for texts in marked for text in _spread(texts))


def enclosing_range(values: NDArray[np.floating]) -> tuple[float, float]:
    """Round numbers on either side, so that neither end is one person's value."""
    if np.isnan(values).all():
        return 0, 1
    least, most = np.nanmin(values), np.nanmax(values)
    span = float(f"{most - least:.6g}") or abs(float(most)) or 1
    digits = -math.floor(math.log10(span))
    step = 10.0**-digits / (2 if span * 10.0**digits < 3 else 1)

    def beyond(end: float, direction: int) -> float:
        steps = round(direction * float(end) / step, 4)
        shared = end == 0 or np.count_nonzero(values == end) >= SMALLEST_GROUP
        steps = math.ceil(steps) if shared else math.floor(steps) + 1
        return round(direction * steps * step, digits + 1)

    return beyond(least, -1), beyond(most, 1)


def with_names(fields: Sequence[Field]) -> tuple[Field, ...]:
    """Give each field a snake_case name that no other field's name or header could be taken for."""
    keys = Counter([header_key(EMPLOYEE_ID), "", *(header_key(field.header) for field in fields)])
    named = []
    for field in fields:
        name = stem = snake_case(field.header) or "column"
        if keys[header_key(field.header)] > 1 and (name != field.header or name == EMPLOYEE_ID):
            numbered = (f"{stem}_{number}" for number in range(2, len(keys) + 3))
            name = next(free for free in numbered if header_key(free) not in keys)
            keys[header_key(name)] += 1
        named.append(replace(field, name=name))
    return tuple(named)


def _spread(texts: pl.Series) -> pl.Series:
    return texts.gather_every(1 + len(texts) // _EVIDENCE)


def _settle_mark(
    column: Column, options: DataOptions, elsewhere: DecimalMark | None
) -> DecimalMark | None:
    given = options.decimal
    mark = given.get(column.header) or proven_mark([column]) or given.get(EVERY_COLUMN)
    unclear = column.texts.filter(column.texts.str.contains(EITHER_MARK))
    if mark or unclear.is_empty():
        return mark
    # Money has no third decimal, so the separator in $92,368 marks thousands.
    money = speaks_of("pay", column.header) or unclear.str.contains(_CURRENCY).all()
    commas = unclear.str.contains(",", literal=True)
    if money and commas.n_unique() == 1:
        return "." if commas[0] else ","
    if elsewhere is None:
        raise InputError(
            f"In {column.header}, a number such as 1,234 or 1.234 could hold decimals or "
            "thousands. Name the decimal mark with --decimal point or --decimal comma."
        )
    return elsewhere


def _number(column: Column, mark: DecimalMark | None, unit: TimeUnit | None = None) -> Input:
    header = column.header
    fix = f"Correct or empty the cells, or use --category {header!r} or --drop {header!r}."
    signed = column.texts.str.contains("%", literal=True)
    field = Number(
        name=header,
        header=header,
        low=-LARGEST,
        high=LARGEST,
        decimal=mark,
        percent=signed.any(),
        unit=unit,
        phrase=_unit_phrase(column, unit),
    )
    if field.percent:  # the range of the signed cells tells what a bare number may mean
        low, high = enclosing_range(column.take(column.where(signed)).encode(field, fix))
        field = replace(field, low=low, high=high)
    values = column.encode(field, fix)
    low, high = enclosing_range(values)
    field = replace(field, low=low, high=high, whole=not (values % 1 > 0).any())
    kind = "A percentage, as a fraction" if field.percent else "A number"
    if unit:
        kind = f"A length of time, in {unit}"
    return Input(field, values, f"{kind}, within {low:,.10g} to {high:,.10g}.")


def _unit_phrase(column: Column, unit: TimeUnit | None) -> Phrase | None:
    """The unit of time, or the one currency that the cells carry, for reasons to repeat."""
    if unit:
        return Phrase(unit=unit.removesuffix("s"))
    currencies = _spread(column.texts).str.extract(_CURRENCY, 0).drop_nulls().unique()
    return Phrase(unit=currencies[0]) if len(currencies) == 1 else None


def _category(column: Column, people: Codes) -> Input:
    codes, count = column.value_codes + 1, len(column.values) + 1
    pairs = pl.Series(people * count + codes).unique().to_numpy()
    holders = np.bincount(pairs % count, minlength=count)[1:]
    commonest = np.argsort(-holders, kind="stable")[:_MOST_NAMED]
    kept = commonest[holders[commonest] >= SMALLEST_GROUP]
    spellings = {fold(text): text for text in column.spellings.gather(kept)}
    categories = tuple(spellings[key] for key in sorted(spellings))
    field = Category(name=column.header, header=column.header, categories=categories)
    pooled = f", and {rare:,} too rare to name" if (rare := count - 1 - len(kept)) else ""
    named = count_of(len(categories), "category", "categories")
    return Input(field, column.encode(field, "Correct it."), f"{named}{pooled}.")
