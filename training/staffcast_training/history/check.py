"""From the history tables to inputs for each case, step by step."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl

from staffcast.bundle.history import HistoryRecipe
from staffcast.errors import InputError
from staffcast.intake.history.coverage import gaps, stopped_on
from staffcast.intake.history.given import naming
from staffcast.intake.history.measures import Measures
from staffcast.intake.history.rows import read_rows
from staffcast.values.wording import count_of
from staffcast_training.columns.check import ColumnUse, DataCheck
from staffcast_training.columns.column import Codes, Column
from staffcast_training.columns.infer import Input
from staffcast_training.columns.options import DataOptions
from staffcast_training.history import hindsight
from staffcast_training.history.candidates import Candidates
from staffcast_training.history.choice import choose
from staffcast_training.history.dating import Dating
from staffcast_training.history.inputs import Derived, InputMaker
from staffcast_training.history.owners import find_owners
from staffcast_training.history.roster import latest_values, staff_of
from staffcast_training.history.screening import Screened, screen
from staffcast_training.history.tables import CheckedTable, NotHistoryError
from staffcast_training.labels.cases import Cases

_LONGEST_SILENCE = 180  # days
_LATEST_VALUE = "Only the latest value. It is taken from {}, as it was on each prediction date."


class HistoryCheck:
    def __init__(
        self,
        tables: Sequence[CheckedTable],
        columns: Mapping[str, Column],
        cases: Cases,
        options: DataOptions,
        check: DataCheck,
    ) -> None:
        if options.id is None:
            raise InputError("--history needs employee ids in the main table. Give --id COL.")
        self._tables, self._columns, self._cases = {t.name: t for t in tables}, columns, cases
        self._options, self._check = options, check
        assert cases.current
        self._last_day = date.fromisoformat(str(cases.current.day))
        self._staff = staff_of(columns, cases, options)
        owners = self._staff.cases["owner"].head(len(cases.rows))
        self._people = owners.cast(pl.Int64).fill_null(0).to_numpy()
        self._rows: dict[str, pl.DataFrame] = {}
        self._screened: list[Screened] = []
        for table in tables:
            if table.parts[0].is_copy_of(list(columns), options.snapshot_date):
                continue
            try:
                self._screened.append(self._read(table))
            except NotHistoryError as error:
                if not table.parts[0].is_sheet:
                    raise
                check.warnings.append(f"A sheet is not used. {error}")
        self._measures = Measures(self._rows, self._staff)

    def not_superseded(self, candidates: list[Column]) -> list[Column]:
        """The main table's columns, less those whose latest value is all that it holds."""
        if self._options.snapshot_date:
            return candidates
        owners = self._staff.owners(self._columns[str(self._options.id)].tidy())
        held = latest_values(candidates, owners, self._screened, self._rows)
        for header, table in held.items():
            self._check.columns.append(ColumnUse(header, "dropped", _LATEST_VALUE.format(table)))
        return [column for column in candidates if column.header not in held]

    def derive(self, own: Sequence[Input], used: Codes) -> tuple[Cases, HistoryRecipe]:
        """The cases with the inputs that earn a place beside the main table's `own`."""
        cases = self._cases
        given = [(each.field, each.values[np.searchsorted(used, cases.rows)]) for each in own]
        given += [(each.field, each.values) for each in cases.inputs]
        maker = InputMaker(self._measures, self._staff, len(cases.rows), [f for f, _ in given])
        candidates = Candidates(self._screened, self._rows, self._measures)
        derived = self._without_hindsight(maker.make(candidates.all(self._options)))
        chosen = choose(derived, given, cases, maker)
        self._report(chosen, len(derived))
        recipe = HistoryRecipe(
            tables=tuple(each.table for each in self._screened),
            inputs=tuple(each.recipe for each in chosen),
        )
        self._check.warnings += gaps(recipe, self._rows, self._last_day)
        return replace(cases, inputs=(*cases.inputs, *(each.input for each in chosen))), recipe

    def _read(self, checked: CheckedTable) -> Screened:
        options = checked.own_options(self._options)
        with naming(checked.name):
            id_header, owners = find_owners(checked, self._staff, options)
            dating = Dating(checked, owners, options)
            table = dating.describe(id_header)
            dated = pl.DataFrame({"owner": owners, "day": dating.days[table.dated]})
            self._note_unusable(checked.name, dated)
            screened = screen(checked, table, dated, self._staff, options, self._check)
        headers = screened.columns + screened.groupings
        rows = read_rows(screened.table, checked.parts, headers, self._staff)
        if screened.usable and (reason := self._incomplete(rows)):
            self._check.warnings.append(f"{checked.name} is not used. {reason}")
            checked.leave_out(reason)
            return Screened(screened.table, [], [], usable=False)
        self._rows[checked.name] = rows
        for header in headers:
            if header not in options.allow and hindsight.tells_the_next_row(rows, header):
                checked.uses[header] = "dropped", "Rewritten when a later row is added."
        covered = rows.select((pl.max("day") - pl.min("day")).dt.total_days()).item()
        table = screened.table.model_copy(update={"days_covered": covered or 0})
        return screened.without(checked.uses)._replace(table=table)

    def _incomplete(self, rows: pl.DataFrame) -> str | None:
        if hindsight.lacks_leavers(rows, self._staff, self._cases.outcome):
            return (
                "The table lacks most leavers' rows, so having none gives the outcome away. "
                "Export it again with leavers included."
            )
        if last := stopped_on(rows, self._last_day, _LONGEST_SILENCE):
            return (
                f"The table ends on {last}, and the main table on {self._last_day}. Export it "
                "again, up to the same day."
            )
        return None

    def _note_unusable(self, name: str, rows: pl.DataFrame) -> None:
        strangers, undated = (
            rows["owner"].null_count(),
            rows.drop_nulls("owner")["day"].null_count(),
        )
        note = f"{name} has {count_of(rows.height, 'row')}."
        if strangers:
            note += f" Not used: {strangers:,} whose id is not in the main table."
        if undated:
            note += f" Not used: {undated:,} with no date."
        self._check.notes.append(note)

    def _without_hindsight(self, derived: list[Derived]) -> list[Derived]:
        """One leaking input condemns all from its column, or if it has none, from its table."""
        has_left = self._cases.outcome_hints[0][self._cases.rows]
        leaking = {
            (source.table, source.column)
            for each in derived
            if (source := each.recipe.derivation.source)
            if hindsight.marks_only_leavers(each.input.values, self._people, has_left)
        }
        reason = "Gives the outcome away: what is derived from it marks leavers and nobody else."
        for name, header in sorted(leaking, key=str):
            table = self._tables[name]
            if header is None:
                table.leave_out(reason)
                self._check.warnings.append(f"{name} is not used: its rows stop for leavers only.")
            elif header in table.named(self._options.allow):
                leaking.remove((name, header))
                self._check.warnings.append(f"{header} is used only because of --allow. {reason}")
            else:
                table.uses[header] = "dropped", reason
        return [
            each
            for each in derived
            if not any(
                (source.table, source.column) in leaking or (source.table, None) in leaking
                for source in each.recipe.derivation.sources
            )
        ]

    def _report(self, chosen: Sequence[Derived], count: int) -> None:
        needed = HistoryRecipe(inputs=tuple(each.recipe for each in chosen)).columns_needed()
        for screened in self._screened:
            table = self._tables[screened.table.name]
            for header in screened.groupings:
                table.uses.setdefault(
                    header, ("id", "Groups people, and is never an input itself.")
                )
            for header in needed.get(table.name, ()):
                table.uses.setdefault(header, ("input", "Inputs are derived from it."))
            table.leave_out("Nothing derived from it earned a place on later dates.")
            self._check.columns += table.report()
        self._check.columns += [
            ColumnUse(each.recipe.header, "input", f"Derived. {each.recipe.meaning}")
            for each in chosen
        ]
        self._check.notes.append(
            f"Of {count_of(count, 'input')} that could be derived from history, {len(chosen)} "
            "helped on later dates, and the model chooses among those."
        )
