"""The performance model's inputs: the paper's 22 attributes, or any four or more ratings."""

from collections.abc import Sequence
from datetime import date
from functools import partial

import numpy as np

from staffcast.errors import InputError
from staffcast.intake.vocabulary import speaks_of
from staffcast.schema.fields import Context, Rating
from staffcast.values.numbers import spell_number
from staffcast.values.words import header_key
from staffcast_training.columns.attributes import ATTRIBUTES
from staffcast_training.columns.column import Column
from staffcast_training.columns.infer import Input, is_flag, is_numeric
from staffcast_training.columns.options import EVERY_COLUMN, DataOptions, Scale

FEWEST_RATINGS = 4

_GROUPS = {header_key(name): group for group, names in ATTRIBUTES.items() for name in names}
_MOSTLY = 0.9  # the rest are bad cells
_FULL_ENOUGH = 0.8  # of the rows that the other ratings fill
_LONGEST_SCALE = 10


def is_health_rating(column: Column, options: DataOptions) -> bool:
    return speaks_of("health rating", column.header) and _is_rating(column, options)


def choose_ratings(
    columns: Sequence[Column], options: DataOptions
) -> tuple[list[Column], dict[str, str]]:
    """The columns that hold ratings, in the model's order, and why each other one is left out."""
    keys = {column.header: header_key(column.header) for column in columns}
    known = len(_GROUPS.keys() & keys.values())
    ratings, off_scale, left_out = [], [], {}
    for column in columns:
        wanted = column.header in options.allow or column.header in options.scale
        if wanted or (known > len(_GROUPS) / 2 and keys[column.header] in _GROUPS):
            ratings.append(column)
        elif not _is_rating(column, options):
            hint = " --scale COL=LOW-HIGH makes it one." * is_numeric(column)
            left_out[column.header] = f"Not a rating from {_ends(_scale(column, options))}.{hint}"
            off_scale.append(column)
        elif known == len(_GROUPS):
            left_out[column.header] = "Not one of the paper's 22 attributes."
        else:
            ratings.append(column)
    if known < len(_GROUPS):
        _refuse_other_scales(ratings, off_scale, options)
    usual = np.median([column.filled.sum() for column in ratings] or [0])
    for column in ratings:
        if column.filled.sum() < _FULL_ENOUGH * usual and column.header not in options.allow:
            left_out[column.header] = "Often blank, and a row needs every rating."
    ratings = [column for column in ratings if column.header not in left_out]
    places = {key: place for place, key in enumerate(_GROUPS)}
    if known > len(_GROUPS) / 2:
        ratings.sort(key=lambda column: places.get(keys[column.header], len(places)))
    return ratings, left_out


def read_ratings(columns: Sequence[Column], options: DataOptions) -> list[Input]:
    """Rows must have no blanks."""
    groups = [_GROUPS.get(header_key(column.header)) for column in columns]
    papers = sum(group is not None for group in groups) > len(_GROUPS) / 2
    inputs = []
    for column, group in zip(columns, groups, strict=True):
        header, scale = column.header, _scale(column, options)
        field = Rating(name=header, header=header, group=group if papers else None, scale=scale)
        fix = (
            f"Correct the cells, give the scale with --scale [COL=]LOW-HIGH, or --drop {header!r}."
        )
        description = f"A rating from {_ends(scale)}" + f" ({group})" * bool(field.group)
        inputs.append(Input(field, column.encode(field, fix), f"{description}."))
    if inputs and not options.scale and (top := max(np.max(i.values) for i in inputs)) < 5:
        raise InputError(
            f"No rating in {columns[0].header} or any other column is above {top:g}, so the scale "
            f"is unclear. Give it with --scale 1-{top:g} or --scale 1-5."
        )
    return inputs


def _scale(column: Column, options: DataOptions) -> Scale | None:
    return options.scale.get(column.header) or options.scale.get(EVERY_COLUMN)


def _ends(scale: Scale | None) -> str:
    return "{:g} to {:g}".format(*scale or (1, 5))


def _is_rating(column: Column, options: DataOptions) -> bool:
    field = Rating(name="", header="", scale=_scale(column, options))
    read = partial(field.read, context=Context(date.today()))
    return not is_flag(column) and column.share(read) >= _MOSTLY


def _refuse_other_scales(
    ratings: Sequence[Column], others: Sequence[Column], options: DataOptions
) -> None:
    """Where the table's ratings seem to be on another scale, those that fit do so by accident."""
    numeric = [column for column in others if is_numeric(column) and not is_flag(column)]
    small = [column for column in numeric if column.share(_could_be_a_rating) == 1]
    if len(ratings) >= FEWEST_RATINGS and (options.scale or len(small) < len(ratings)):
        return
    if len(ratings) + len(numeric) >= FEWEST_RATINGS:
        suspects = small or numeric
        named = ", ".join(column.header for column in suspects[:6]) + ", ..." * (len(suspects) > 6)
        raise InputError(
            f"The numbers in {named} are not ratings from {_ends(_scale(suspects[0], options))}. "
            "Give their scale with --scale LOW-HIGH or --scale COL=LOW-HIGH, or --drop them."
        )


def _could_be_a_rating(text: str) -> bool:
    return abs(spell_number(text).under(".") or 0) <= _LONGEST_SCALE
