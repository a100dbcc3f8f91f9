"""Which rows of a history table are history, and which columns anything may be derived from."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from staffcast.bundle.history import HistoryTable
from staffcast.intake.history.staff import Staff
from staffcast.intake.history.timeline import as_of, position
from staffcast.intake.vocabulary import employment_status, speaks_of
from staffcast.schema.fields import Category, Number
from staffcast.tasks import SMALLEST_GROUP
from staffcast_training.columns.check import DataCheck
from staffcast_training.columns.column import Column, Mask
from staffcast_training.columns.identity import identifies
from staffcast_training.columns.infer import MOST_CATEGORIES, infer, is_numeric, proven_mark
from staffcast_training.columns.options import DataOptions
from staffcast_training.history.shapes import is_regular
from staffcast_training.history.tables import CheckedTable
from staffcast_training.screening.protected import protected_kind
from staffcast_training.screening.uses import Screening

_NOTICE_DAYS = 120


class Screened(NamedTuple):
    table: HistoryTable
    columns: list[str]  # that inputs may be derived from
    groupings: list[str]  # that may only say who belongs together, such as a manager's id
    usable: bool = True  # whether even its rows may be counted

    def without(self, headers: Collection[str]) -> "Screened":
        return self._replace(
            columns=[header for header in self.columns if header not in headers],
            groupings=[header for header in self.groupings if header not in headers],
        )


def screen(
    checked: CheckedTable,
    table: HistoryTable,
    rows: pl.DataFrame,
    staff: Staff,
    options: DataOptions,
    check: DataCheck,
) -> Screened:
    """`rows` has the `owner` and the `day` of each of the table's rows."""
    usable = (rows["owner"].is_not_null() & rows["day"].is_not_null()).to_numpy()
    at_exit = _near_an_exit(rows, staff)
    if fault := _table_fault(checked, at_exit[usable]):
        checked.leave_out(fault)
        check.warnings.append(f"{table.name} is not used. {fault}")
        return Screened(table, [], [], usable=False)
    ignored = _ignored_labels(checked, rows, at_exit, usable, options)
    kept = usable.copy()
    for header, labels in ignored.items():
        marked = checked.columns[header].tidy().is_in(labels).fill_null(False).to_numpy()
        kept &= ~marked
        check.notes.append(
            f"In {table.name}, {marked.sum():,} rows whose {header} is {' or '.join(labels)} are "
            "not used: they record an exit or protected leave."
        )
    columns = [column.take(kept) for column in checked.unsettled]
    sound, groupings = _screen_columns(checked, columns, options, check)
    mark, numbers = proven_mark(sound), {}
    people = rows["owner"].filter(kept).to_numpy().astype(np.int64)
    for column in sound:
        field = infer(column, people, options, mark).field
        if isinstance(field, Number):
            numbers[column.header] = field
        elif isinstance(field, Category) and len(column.values) > MOST_CATEGORIES:
            groupings.append(column.header)
    table = table.model_copy(update={"ignored": ignored, "numbers": numbers})
    return Screened(table, [c.header for c in sound if c.header not in groupings], groupings)


def _table_fault(checked: CheckedTable, at_exit: Mask) -> str | None:
    if not len(at_exit):
        return "None of its rows has both a date and the id of someone in the main table."
    if at_exit.mean() > 0.8:
        return "Nearly every row is written as its person leaves."
    name = Column.of(pl.Series(checked.name, [], pl.String), np.arange(0))
    if kind := protected_kind(name):
        return f"By its name, it is about a protected characteristic ({kind})."
    return None


def _screen_columns(
    checked: CheckedTable, columns: list[Column], options: DataOptions, check: DataCheck
) -> tuple[list[Column], list[str]]:
    """By the rules for the main table's columns."""
    own = DataOptions(drop=options.drop, allow=options.allow)
    findings = replace(check, columns=[])
    sound = Screening("attrition", own, findings).candidates(columns)
    for header, _, reason in findings.columns:
        checked.uses[header] = "dropped", reason.removesuffix(" For auditing only.")
    groupings = [
        column.header
        for column in columns
        if _names_a_team(column) and column.header not in own.drop and not protected_kind(column)
        if column.header in checked.uses or speaks_of("manager", column.header)
    ]
    for header in groupings:
        checked.uses.pop(header, None)
    return [column for column in sound if column.header not in groupings], groupings


def _names_a_team(column: Column) -> bool:
    """A manager's rating of someone is no team, and it has far fewer values."""
    named = speaks_of("manager", column.header) or speaks_of("team", column.header)
    fractions = is_numeric(column) and column.texts.str.contains(r"[.,]\d").any()
    return named and len(column.values) > 10 and not fractions


def _near_an_exit(rows: pl.DataFrame, staff: Staff) -> Mask:
    """The rows dated after their person had left, or about a notice period before."""
    later = rows.select(pl.col("day") + pl.duration(days=_NOTICE_DAYS)).to_series()
    exited = as_of(staff.exits.sort(position()), rows["owner"], later)["day"]
    hired = as_of(staff.hires, rows["owner"], rows["day"])["day"]
    near: Mask = (exited.is_not_null() & (exited >= hired).fill_null(True)).to_numpy()
    return near


def _ignored_labels(
    checked: CheckedTable, rows: pl.DataFrame, at_exit: Mask, usable: Mask, options: DataOptions
) -> dict[str, tuple[str, ...]]:
    """The labels of rows that record an exit, or leave that must not count against anyone."""
    regular = is_regular(rows.drop_nulls())
    ignored = {}
    for column in checked.unsettled:
        many = len(column.values) > MOST_CATEGORIES
        if many or is_numeric(column) or column.header in options.allow:
            continue
        if _names_a_team(column) or identifies(column):  # a label is saved in the bundle
            continue
        exits = _exit_labels(column, at_exit, usable)
        if regular and exits:  # a snapshot taken out would leave a gap that tells as much
            checked.uses[column.header] = "dropped", "Some of its values announce the exit."
        elif not regular and not speaks_of("leaving", column.header):
            leave = [text for text in column.spellings if speaks_of("family leave", text)]
            if labels := tuple(dict.fromkeys(exits + leave)):
                ignored[column.header] = labels
    return ignored


def _exit_labels(column: Column, at_exit: Mask, usable: Mask) -> list[str]:
    codes, width = column.value_codes[usable] + 1, len(column.values) + 1
    counts = np.bincount(codes, minlength=width)[1:]
    shares = np.bincount(codes, at_exit[usable], width)[1:] / counts.clip(1)
    labels = []
    for text, count, share in zip(column.spellings, counts, shares, strict=True):
        says_so = employment_status(text) == "left" or speaks_of("giving notice", text)
        borne_out = share >= 0.5 or not at_exit.any()  # snapshots may come without exit dates
        if (says_so and borne_out) or (count >= 4 * SMALLEST_GROUP and share >= 0.8):
            labels.append(text)
    return labels
