"""From a table's inputs and its cases to the rows that the models learn from."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from staffcast.schema.encoder import Matrix
from staffcast_training.columns.check import DataCheck
from staffcast_training.columns.column import Codes, Column
from staffcast_training.columns.infer import Input, with_names
from staffcast_training.dataset import CurrentStaff, Dataset
from staffcast_training.examples import Examples, Rows
from staffcast_training.labels.cases import CaseInput, Cases
from staffcast_training.labels.dated_inputs import on_each_date
from staffcast_training.labels.windows import split_by_date
from staffcast_training.screening.repeats import group_rows, hash_profiles


class Assembled(NamedTuple):
    examples: Examples  # ordered by what the model sees, and not as the file was
    cases: Rows  # the case behind each example
    current: CurrentStaff | None


def assemble(
    inputs: Sequence[Input],
    used: Rows,
    columns: Mapping[str, Column],
    cases: Cases,
    people: Codes,
    check: DataCheck,
) -> Assembled:
    """`inputs` have a value for each of the table's `used` rows."""
    by_case = [_by_case(each, used, columns, cases) for each in inputs]
    if cases.windows:
        by_case = on_each_date(by_case, cases, check)
    by_case += cases.inputs
    fields = with_names([each.field for each in by_case])
    matrix = _matrix([each.values for each in by_case])
    hashes = hash_profiles(matrix)
    order = np.argsort(hashes ^ cases.outcome, kind="stable")
    _, profiles = np.unique(hashes[order], return_inverse=True)
    people = people[cases.rows[order]]
    groups = group_rows(profiles, people, dated=cases.windows is not None)
    if groups is not people and not cases.windows and (count := profiles.max() + 1) < len(profiles):
        check.notes.append(
            f"The {len(profiles):,} rows hold {count:,} distinct profiles. Rows that share one "
            "stay on the same side of every split."
        )
    outcome = cases.outcome[order].astype(np.int8)
    windows = cases.windows.take(order) if cases.windows else None
    examples = Examples(fields, matrix[order], outcome, groups, windows)
    if cases.current is None or cases.spells is None:
        return Assembled(examples, order, None)
    today = _matrix([each.current for each in by_case])
    current = CurrentStaff(cases.current.day, today, cases.spells.months_between_exits)
    return Assembled(examples, order, current)


def with_dates(dataset: Dataset, cases: Cases, assembled: Assembled) -> Dataset:
    if cases.windows is None or cases.months is None or cases.current is None:
        return dataset
    windows = cases.windows.take(assembled.cases)
    train, test, description = split_by_date(windows, cases.months)
    dataset.check.notes += [f"{windows.left.sum():,} windows end in an exit.", description]
    dates = {"date_orders": cases.date_orders, "mixed_dates": cases.mixed_dates}
    return replace(
        dataset,
        reading=dataset.reading.model_copy(update=dates),
        horizon_months=cases.months,
        current=assembled.current,
        split_by_date=(train, test),
        split_description=description,
        people=len(cases.current.rows) or dataset.people,
    )


def _by_case(
    candidate: Input, used: Rows, columns: Mapping[str, Column], cases: Cases
) -> CaseInput:
    field, values = candidate.field, candidate.values[np.searchsorted(used, cases.rows)]
    if cases.current is None:
        return CaseInput(field, values, values[:0])
    current = columns[field.header].take(cases.current.rows).encode(field, "Correct it.")
    return CaseInput(field, values, current)


def _matrix(columns: Sequence[Matrix]) -> Matrix:
    return np.array(columns, np.float32).T
