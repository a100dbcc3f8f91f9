"""A ranked list of people for each value of a column."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl
import polars.selectors as cs

from staffcast.analysis.forecast.groups import GroupColumn
from staffcast.decisions.runs.file_names import workbook_names
from staffcast.decisions.runs.request import RunRequest
from staffcast.errors import InputError
from staffcast.intake.cells import Cells
from staffcast.intake.names import names_the_employee
from staffcast.intake.roster import Roster
from staffcast.intake.table_source import TableIds, TableSource
from staffcast.schema.headers import named_header
from staffcast.tables.sheet_writer import as_workbook
from staffcast.values.words import header_key

MOST_WORKBOOKS = 20_000

_EVERYONE = "Everyone"
_BEFORE_KEPT = ("rank", "employee_id")
_REASONS = cs.starts_with("reason_")
_AFTER_KEPT = (
    cs.by_name("probability", "band", "previous_band"),
    cs.starts_with("change"),
    cs.starts_with("newly_"),
    cs.by_name("override"),
    _REASONS,
    cs.by_name("warnings", "error", "row", "prediction_id"),
)
_POINTS = "+0.0%;-0.0%;0.0%"
_FORMATS = {"probability": "0.0%", "change": _POINTS, "change_by_previous_model": _POINTS}
_SENTENCES = cs.by_name("override", "warnings", "error") | _REASONS


class Workbooks:
    """Everyone who is scored, and every row in error, is in exactly one."""

    def __init__(self, roster: Roster, request: RunRequest) -> None:
        source, ids = roster.source, roster.ids
        assert isinstance(source, TableSource) and isinstance(ids, TableIds)
        by = named_header(source.headers, "--by", request.by) if request.by else None
        keep = [named_header(source.headers, "--keep", name) for name in request.keep]
        names = filter(names_the_employee, source.headers)
        shown = dict.fromkeys([*names, *keep, *filter(None, [by])])
        self._kept = [source.table.frame[h] for h in shown if [h] != ids.headers]

        self._listed = np.flatnonzero(~roster.passed_over)
        groups = _groups(roster, by)
        if len(groups.names) > MOST_WORKBOOKS:
            raise InputError(
                f"--by: {by} has {len(groups.names):,} values, and a run writes at most "
                f"{MOST_WORKBOOKS:,} workbooks. Choose a column such as a department."
            )
        self._codes = groups.codes
        self.names = workbook_names(groups.names)

    def write(self, scores: pl.DataFrame, about: Mapping[str, str], folder: Path) -> None:
        table = scores.with_columns(rank=None).select(*_BEFORE_KEPT, *_AFTER_KEPT)
        kept = _renamed(self._kept, [*table.columns, "workbook"])
        listed = (
            table.select(*_BEFORE_KEPT, *kept, pl.exclude(_BEFORE_KEPT))[self._listed]
            .with_columns(workbook=self._codes)
            .filter(scores["skipped"].gather(self._listed).is_null())
            .sort("probability", descending=True, nulls_last=True, maintain_order=True)
            .with_columns(rank=pl.col("probability").rank("min", descending=True).over("workbook"))
        )
        parts = listed.partition_by("workbook", as_dict=True, include_key=False)
        nobody, wrapped = listed.drop("workbook").clear(), table.select(_SENTENCES).columns
        for code, name in enumerate(self.names):
            people = parts.get((code,), nobody)
            content = as_workbook([people], _FORMATS, folder, wrapped=wrapped, about=about)
            (folder / name).write_bytes(content)


def _groups(roster: Roster, by: str | None) -> GroupColumn:
    """Of the rows that are not passed over."""
    listed = ~roster.passed_over
    if by is None:
        return GroupColumn("", [_EVERYONE], np.zeros(listed.sum(), np.intp))
    values, codes = roster.source.cells(by)
    codes = codes.astype(np.intp)
    codes[list(roster.source.faults)] = len(values)  # where cells have slipped, none can be trusted
    return GroupColumn.of(by, Cells([*values, None], codes[listed]))


def _renamed(columns: Sequence[pl.Series], own: Sequence[str]) -> list[pl.Series]:
    """A pay band must not be taken for the score's."""
    taken = set(map(header_key, own))
    return [c.alias(f"{c.name} (kept)") if header_key(c.name) in taken else c for c in columns]
