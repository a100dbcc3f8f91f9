"""The performance model's inputs: the paper's 22 attributes, or any four or more ratings."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import partial

import numpy as np

from staffcast.errors import InputError
from staffcast.intake.blank_ratings import most_blanks, too_many_blanks
from staffcast.intake.vocabulary import speaks_of
from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Context, Rating
from staffcast.tasks import Recipe
from staffcast.values.numbers import spell_number
from staffcast.values.wording import count_of
from staffcast.values.words import header_key
from staffcast_training.columns.attributes import ATTRIBUTES
from staffcast_training.columns.check import DataCheck
from staffcast_training.columns.column import Codes, Column
from staffcast_training.columns.infer import Input, is_flag, is_numeric
from staffcast_training.columns.options import EVERY_COLUMN, DataOptions, Scale
from staffcast_training.columns.scales import choose_scales
from staffcast_training.examples import Rows

FEWEST_RATINGS = 4

_GROUPS = {header_key(name): group for group, names in ATTRIBUTES.items() for name in names}
_MOSTLY = 0.9  # the rest are bad cells
_FULL_ENOUGH = 0.5  # of the people who have the other ratings
_LONGEST_SCALE = 10
_COLUMNS_NAMED = 6


def is_health_rating(column: Column, options: DataOptions) -> bool:
    if not speaks_of("health rating", column.header):
        return False
    return _is_rating(column, _fields([column], options)[column.header])


def choose_ratings(
    columns: Sequence[Column], people: Codes, options: DataOptions
) -> tuple[list[Column], dict[str, str]]:
    """The columns that hold ratings, in the model's order, and why each other one is left out."""
    keys = {column.header: header_key(column.header) for column in columns}
    known, fields = len(_GROUPS.keys() & keys.values()), _fields(columns, options)
    ratings, off_scale, left_out = [], [], {}
    for column in columns:
        wanted = column.header in options.allow or column.header in options.scale
        if wanted or (known > len(_GROUPS) / 2 and keys[column.header] in _GROUPS):
            ratings.append(column)
        elif not _is_rating(column, fields[column.header]):
            left_out[column.header] = _why_not_a_rating(column, options)
            off_scale.append(column)
        elif known == len(_GROUPS):
            left_out[column.header] = "Not one of the paper's 22 attributes."
        else:
            ratings.append(column)
    if known < len(_GROUPS):
        _refuse_other_scales(ratings, off_scale, options)
    rated = {c.header: int(np.count_nonzero(np.bincount(people[c.filled]))) for c in ratings}
    usual = np.median(list(rated.values()) or [0])
    for header, count in rated.items():
        if not count or (count < _FULL_ENOUGH * usual and header not in options.allow):
            left_out[header] = "Blank for most of the people who have the other ratings."
    ratings = [column for column in ratings if column.header not in left_out]
    places = {key: place for place, key in enumerate(_GROUPS)}
    if known > len(_GROUPS) / 2:
        ratings.sort(key=lambda column: places.get(keys[column.header], len(places)))
    return ratings, left_out


def read_ratings(columns: Sequence[Column], options: DataOptions) -> list[Input]:
    groups = [_GROUPS.get(header_key(column.header)) for column in columns]
    are_the_papers = sum(group is not None for group in groups) > len(_GROUPS) / 2
    fields, inputs = _fields(columns, options), []
    for column, group in zip(columns, groups, strict=True):
        field = replace(fields[column.header], group=group if are_the_papers else None)
        fix = (
            "Correct the cells, give the scale with --scale [COL=]LOW-HIGH or --levels, or "
            f"--drop {column.header!r}."
        )
        inputs.append(Input(field, column.encode(field, fix), _description(field)))
    _refuse_unclear_top(inputs, options)
    return inputs


def usable_rows(levels: Matrix, rows: Rows, recipe: Recipe, check: DataCheck) -> Rows:
    """Those of `rows` whose (table rows, ratings) levels can be learnt from."""
    rows = np.delete(rows, list(too_many_blanks(levels[rows])))
    most = count_of(most_blanks(levels.shape[1]), "blank rating")
    check.removed(f"rows with more than {most}", len(rows))
    if with_blanks := np.isnan(levels[rows]).any(axis=1).sum():
        check.notes.append(
            f"Rows with a blank rating: {with_blanks:,}. The model fills each blank from the "
            "person's other ratings."
        )
    all_fives = (levels[rows] == 5).all(axis=1)
    if recipe == "paper":
        rows = rows[~all_fives]
        check.removed("rows rated five on everything", len(rows))
    elif all_fives.any():
        check.notes.append(
            f"{all_fives.sum():,} rows are rated five on everything. --recipe paper removes them."
        )
    return rows


def _fields(columns: Sequence[Column], options: DataOptions) -> dict[str, Rating]:
    """By header, how each column would be read if it were a rating."""
    worded = choose_scales(columns, options.levels)
    fields = {}
    for column in columns:
        header, words = column.header, worded.get(column.header, ())
        scale = _scale(column, options)
        if words and header not in options.scale:
            scale = None if len(words) == 5 else (1, len(words))
        fields[header] = Rating(
            name=header, header=header, scale=scale, words=words, takes_blanks=True
        )
    return fields


def _description(field: Rating) -> str:
    words = field.words
    ends = f'"{words[0][0]}" to "{words[-1][0]}"' if words else _ends(field.scale)
    return f"A rating from {ends} ({field.group})." if field.group else f"A rating from {ends}."


def _why_not_a_rating(column: Column, options: DataOptions) -> str:
    reason = f"Not a rating from {_ends(_scale(column, options))}."
    if is_numeric(column):
        return f"{reason} --scale COL=LOW-HIGH makes it one."
    if 2 < len(column.values) <= _LONGEST_SCALE:
        return f"{reason} If its words are a scale, give them with --levels, lowest first."
    return reason


def _scale(column: Column, options: DataOptions) -> Scale | None:
    return options.scale.get(column.header) or options.scale.get(EVERY_COLUMN)


def _ends(scale: Scale | None) -> str:
    return "{:g} to {:g}".format(*scale or (1, 5))


def _is_rating(column: Column, field: Rating) -> bool:
    read = partial(field.read, context=Context(date.today()))
    return (bool(field.words) or not is_flag(column)) and column.share(read) >= _MOSTLY


def _refuse_unclear_top(inputs: Sequence[Input], options: DataOptions) -> None:
    """Words say where they stand on their scale. Numbers that stop at 4 may be out of 4."""
    numbered = [one for one in inputs if isinstance(one.field, Rating) and not one.field.words]
    if options.scale or len(numbered) <= len(inputs) / 2:
        return
    top = math.ceil(max(np.fmax.reduce(one.values, initial=1) for one in numbered))
    if top < 5:
        raise InputError(
            f"No rating in {numbered[0].field.header} or any other column is above {top}, so the "
            f"scale is unclear. Give it with --scale 1-{top} or --scale 1-5."
        )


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
        named = ", ".join(column.header for column in suspects[:_COLUMNS_NAMED])
        if len(suspects) > _COLUMNS_NAMED:
            named += " and others"
        raise InputError(
            f"The numbers in {named} are not ratings from {_ends(_scale(suspects[0], options))}. "
            "Give their scale with --scale LOW-HIGH or --scale COL=LOW-HIGH, or --drop them."
        )


def _could_be_a_rating(text: str) -> bool:
    return abs(spell_number(text).under(".") or 0) <= _LONGEST_SCALE
