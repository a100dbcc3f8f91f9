"""Deciding each column's use, and recording why."""

from collections.abc import Collection, Sequence

import numpy as np

from staffcast.errors import InputError
from staffcast.schema.fields import Category
from staffcast.tasks import Task
from staffcast_training.columns.calendar import is_date
from staffcast_training.columns.check import ColumnUse, DataCheck, Use
from staffcast_training.columns.column import Column
from staffcast_training.columns.identity import identifies, is_about_someone_else, is_serial_number
from staffcast_training.columns.infer import Input, is_numeric
from staffcast_training.columns.options import DataOptions
from staffcast_training.columns.ratings import is_health_rating
from staffcast_training.examples import Rows
from staffcast_training.labels.cases import Cases
from staffcast_training.screening import leaks
from staffcast_training.screening.gibberish import refuse_gibberish_labels
from staffcast_training.screening.protected import protected_kind, unknown_script

_ROLES: dict[str, tuple[Use, str]] = {
    "id": ("id", "Employee ids. One person's rows stay together."),
    "rater": ("dropped", "Who gave the row. A person's raters are averaged."),
    "hired": ("date", "Hire dates. The model takes tenure as of each prediction date."),
    "exited": ("date", "Exit dates, from which the outcome is worked out."),
    "snapshot_date": ("date", "The date of each row, and of the prediction made from it."),
    "exit_reason": ("target", "Exit reasons. Only resignations count as leaving."),
}


class Screening:
    def __init__(self, task: Task, options: DataOptions, check: DataCheck) -> None:
        self._task, self._options, self._check = task, options, check
        self.audited = list(options.audit)
        self.protected: dict[str, str] = {}

    def candidates(self, columns: Collection[Column], people: int | None = None) -> list[Column]:
        """The columns that may be inputs, as far as can be told without the outcome.

        `people` is how many the rows describe, where that is known.
        """
        kept = []
        for column in columns:
            if column.header == self._options.target and not self._options.dated:
                continue
            if verdict := self._as_told(column) or self._by_content(column, people):
                self._check.columns.append(ColumnUse(column.header, *verdict))
            else:
                kept.append(column)
        read = {*(column.header for column in kept), *self.audited, *self._options.roles}
        read -= {*self._options.allow, self._options.id}
        refuse_gibberish_labels(column for column in columns if column.header in read)
        return kept

    def inputs(self, candidates: Sequence[Input], cases: Cases, rows: Rows) -> list[Input]:
        """The candidates that are sound. Each holds the given rows of the table."""
        kept = []
        for candidate in candidates:
            header, fault = candidate.field.header, self._fault(candidate, cases, rows)
            if fault and self._leaves_out(header, fault):
                self.drop(header, fault)
                continue
            kept.append(candidate)
            reason = candidate.description + self._caution(candidate)
            self._check.columns.append(ColumnUse(header, "input", reason))
        return kept

    def drop(self, header: str, reason: str) -> None:
        self._check.columns.append(ColumnUse(header, "dropped", reason))

    def _as_told(self, column: Column) -> tuple[Use, str] | None:
        header, options = column.header, self._options
        if header == options.target:
            return "dropped", "The outcome is worked out from the dates instead."
        if header in options.roles and header not in options.allow:
            return _ROLES[options.roles[header]]
        if header in options.drop:
            return "dropped", "Left out by --drop."
        if header in options.audit and header not in options.allow:
            if kind := protected_kind(column):
                self.protected[header] = kind
            elif column.holds_names:
                raise InputError(
                    f"--audit: {header} holds people's names, which a report must not list. "
                    "Audit by a column that names no one, such as the department."
                )
            return "audit", "Kept for auditing only, by --audit."
        return None

    def _by_content(self, column: Column, people: int | None) -> tuple[Use, str] | None:
        header = column.header
        if not len(column.values):
            return "dropped", "Empty."
        if len(column.values) == 1 and column.filled.all():
            reason = "The same in every row."
            return ("dropped", reason) if self._leaves_out(header, reason) else None
        if header in self._options.allow and is_date(column):
            raise InputError(
                f"{header} holds dates, which cannot be inputs: every later date would be new to "
                "the model. Add a column with the time since, or use --hired for hire dates."
            )
        if self._task == "performance" and is_health_rating(column, self._options):
            self._check.warnings.append(
                f"{header} is health data, which the law treats as sensitive. It is used as a "
                f"rating unless you pass --drop {header!r}."
            )
            self.protected[header] = "health"
            return None
        if self._task == "attrition" and leaks.is_exit_field(column):
            fault: str | None = "Describes the exit, so it gives the outcome away."
        elif kind := protected_kind(column):
            return self._protect(column, kind)
        else:
            fault = self._unfit(column, people)
        return ("dropped", fault) if fault and self._leaves_out(header, fault) else None

    def _protect(self, column: Column, kind: str) -> tuple[Use, str] | None:
        header, reason = column.header, f"A protected characteristic ({kind})."
        if is_about_someone_else(column):
            reason = f"A protected characteristic ({kind}) of another person."
            return ("dropped", reason) if self._leaves_out(header, reason) else None
        self.protected[header] = kind
        if header not in self.audited:
            self.audited.append(header)
        if self._leaves_out(header, reason):
            return "audit", f"{reason} For auditing only."
        return None

    def _unfit(self, column: Column, people: int | None) -> str | None:
        if is_date(column):
            return "Dates. They tell when a row was written, and often that someone has left."
        if reason := identifies(column):
            return reason
        if is_serial_number(column, min(people or len(column), column.filled.sum())):
            return "An id: most people have their own."
        if script := unknown_script(column.header):
            return (
                f"Named in a script ({script}) in which a protected characteristic would be missed."
            )
        if len(column.values) > max(20, column.filled.sum() / 2) and not is_numeric(column):
            return "Free text, names or ids: most rows have their own."
        return None

    def _fault(self, candidate: Input, cases: Cases, rows: Rows) -> str | None:
        field, values = candidate.field, candidate.values
        if isinstance(field, Category) and np.mean(values == field.unseen) > 0.5:
            return "Free text, names or ids: most values are too rare to learn from."
        if np.array_equal(values, np.full_like(values, values[0]), equal_nan=True):
            return "The same in every row that is used."
        for hint in cases.outcome_hints:
            if leak := leaks.gives_away(candidate, hint[rows]):
                return leak
        if not self._options.dated:
            return None
        repeats_tenure = self._options.hired and leaks.is_tenure(candidate)
        if repeats_tenure or any(
            leaks.follows(candidate, days[rows]) for days in cases.time_counts
        ):
            return "Repeats the dates. Tenure is worked out as of each prediction date instead."
        if not self._options.snapshot_date and leaks.is_duration(candidate):
            return "Time counted up to the exit or the export, so it tells who stayed."
        return None

    def _leaves_out(self, header: str, reason: str) -> bool:
        """Whether the check has its way. What the user allows is still warned of."""
        if header in self._options.allow:
            self._check.warnings.append(f"{header} is used only because of --allow. {reason}")
        return header not in self._options.allow

    def _caution(self, candidate: Input) -> str:
        header = candidate.field.header
        if self._task == "attrition" and not self._options.dated and leaks.is_tenure(candidate):
            self._check.warnings.append(
                f"{header} holds time served. If it was counted to the exit for leavers and to "
                "the export for the rest, it leaks the outcome and flatters the test. Learn from "
                f"dates with --hired and --exited, or pass --drop {header!r}."
            )
            return " Warning: tenure leaks if it was measured to the exit."
        return " Sensitive." if header in self.protected else ""
