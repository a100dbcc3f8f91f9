"""From a table to a dataset, step by step."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from staffcast.bundle.history import HistoryRecipe
from staffcast.bundle.reading import Raters, Reading
from staffcast.errors import InputError
from staffcast.tables.table import Table
from staffcast.tasks import Recipe, Task
from staffcast_training.assembly import assemble, with_dates
from staffcast_training.columns.check import CheckError, DataCheck, Step
from staffcast_training.columns.column import Codes, Column, Mask
from staffcast_training.columns.identity import people_of
from staffcast_training.columns.infer import Input, infer, proven_mark
from staffcast_training.columns.options import DataOptions
from staffcast_training.columns.ratings import (
    FEWEST_RATINGS,
    choose_ratings,
    read_ratings,
    usable_rows,
)
from staffcast_training.dataset import Dataset
from staffcast_training.history.change_log import refuse_change_log
from staffcast_training.history.check import HistoryCheck
from staffcast_training.history.tables import CheckedTable, all_headers, read_tables, require_roles
from staffcast_training.labels.cases import Cases, from_dates, from_target
from staffcast_training.labels.panels import TrainingPanels, find_training_panels
from staffcast_training.screening.gibberish import refuse_gibberish_headers
from staffcast_training.screening.repeats import distinct_rows
from staffcast_training.screening.uses import Screening

FEWEST_ROWS = 50
FEWEST_OF_EACH_OUTCOME = 10


def prepare(task: Task, table: Table, options: DataOptions, recipe: Recipe) -> Dataset:
    headers = table.frame.columns
    history = read_tables(options)
    refuse_gibberish_headers(all_headers(headers, history), options)
    options = options.resolved(all_headers(headers, history))
    options.validate(task)
    require_roles(options, headers)
    check = DataCheck(table.frame.height, steps=[Step("Read from the file", table.frame.height)])
    check.notes += table.notes
    table = table.people()
    check.removed("headings, totals and other rows that are not people", table.frame.height)
    try:
        columns, id_header = distinct_rows(table, options, check)
        options = replace(options, id=id_header)
        return _prepare(task, columns, history, options, recipe, check)
    except InputError as error:
        raise CheckError(str(error), check) from None
    finally:
        places = {header: place for place, header in enumerate(headers)}
        check.columns.sort(key=lambda column: places.get(column.name, len(places)))


def _prepare(
    task: Task,
    columns: dict[str, Column],
    tables: Sequence[CheckedTable],
    options: DataOptions,
    recipe: Recipe,
    check: DataCheck,
) -> Dataset:
    rows = check.steps[-1].rows
    people = people_of(columns[options.id] if options.id else None, rows)
    if options.dated:
        refuse_change_log(columns, people, options)
    panels = find_training_panels(columns, people, options) if task == "performance" else None
    if panels:
        options = replace(options, rater=panels.header)
    screening = Screening(task, options, check)
    candidates = screening.candidates(columns.values(), people.max(initial=0) + 1)
    _require_rows(rows)

    if options.dated:
        cases = from_dates(columns, people, options, check)
    else:
        cases = from_target(task, columns[str(options.target)], options, check)
        if not panels:
            _warn_of_repeats(people, options, check)
    history = HistoryCheck(tables, columns, cases, options, check) if tables else None
    if history:
        candidates = history.not_superseded(candidates)
    if task == "performance":
        cases, read, raters = _ratings(
            candidates, cases, people, panels, options, recipe, screening, check
        )
        used = cases.rows
    else:
        used, raters = np.flatnonzero(np.bincount(cases.rows)), None
        mark = proven_mark(columns.values())
        # Today's staff have no outcome yet, but their teams and titles should be known by name.
        seen = np.union1d(used, cases.current.rows) if cases.current else used
        read = [infer(column.take(seen), people[seen], options, mark) for column in candidates]
        read = [each._replace(values=each.values[seen.searchsorted(used)]) for each in read]
    _require_outcomes(cases.outcome, people[cases.rows], "people")
    check.rows_used = len(used)
    inputs = screening.inputs(read, cases, used)
    cases, derived = history.derive(inputs, used) if history else (cases, HistoryRecipe())
    _require_inputs(task, len(inputs) + len(cases.inputs))

    assembled = assemble(inputs, used, columns, cases, people, check)
    examples, order = assembled.examples, assembled.cases
    _require_outcomes(examples.outcome == 1, examples.groups, "distinct profiles")
    audit = [columns[header].tidy().gather(cases.rows[order]) for header in screening.audited]
    dataset = Dataset(
        examples=examples,
        check=check,
        audit=pl.DataFrame(audit),
        protected={h: kind for h, kind in screening.protected.items() if h in screening.audited},
        outcome=cases.words,
        id_header=options.id,
        exit_header=options.exited,
        reading=_reading(options, cases, raters),
        history=derived,
        people=len(examples),
    )
    return with_dates(dataset, cases, assembled)


def _reading(options: DataOptions, cases: Cases, raters: Raters | None) -> Reading:
    return Reading(
        encoding=options.encoding,
        blanks=options.blanks,
        target=None if options.dated else options.target,
        positive=cases.positive,
        raters=raters,
        hired=options.hired,
        snapshot_date=options.snapshot_date,
        exit_reason=options.exit_reason,
        resignation=options.resignation,
    )


def _ratings(
    candidates: Sequence[Column],
    cases: Cases,
    people: Codes,
    panels: TrainingPanels | None,
    options: DataOptions,
    recipe: Recipe,
    screening: Screening,
    check: DataCheck,
) -> tuple[Cases, list[Input], Raters | None]:
    """The cases that have enough ratings, with their raters averaged."""
    columns, left_out = choose_ratings(candidates, people, options)
    for header, reason in left_out.items():
        screening.drop(header, reason)
    _require_inputs("performance", len(columns))
    # A rater's row counts even where only another row of the person's gives the outcome.
    read = np.flatnonzero(np.isin(people, people[cases.rows])) if panels else cases.rows
    inputs = read_ratings([column.take(read) for column in columns], options)
    levels = np.full((len(people), len(inputs)), np.nan, np.float32)
    levels[read] = np.column_stack([rating.values for rating in inputs])
    rows, raters = cases.rows, None
    if panels:
        levels, raters = panels.average(levels, check)
        rows = panels.one_row_each(rows, cases.outcome, check)
    rows = usable_rows(levels, rows, recipe, check)
    _require_rows(len(rows), " Fill in blank ratings, or --drop the emptiest columns.")
    inputs = [
        one._replace(values=values) for one, values in zip(inputs, levels[rows].T, strict=True)
    ]
    return replace(cases, rows=rows, outcome=cases.outcome_hints[0][rows]), inputs, raters


def _warn_of_repeats(people: Codes, options: DataOptions, check: DataCheck) -> None:
    if (count := np.count_nonzero(np.bincount(people))) < len(people):
        check.warnings.append(
            f"By {options.id}, the {len(people):,} rows describe {count:,} people. If they are "
            "snapshots over time, learn attrition from them with --snapshot-date COL."
        )


def _require_rows(rows: int, fix: str = " Export more people, or a longer history.") -> None:
    if rows < FEWEST_ROWS:
        raise InputError(f"Too few rows: {rows} are usable, and a model needs {FEWEST_ROWS}.{fix}")


def _require_outcomes(outcome: Mask, units: Codes, what: str) -> None:
    _require_rows(len(outcome))
    yes, no = (np.count_nonzero(np.bincount(units[side])) for side in (outcome, ~outcome))
    if min(yes, no) < FEWEST_OF_EACH_OUTCOME:
        raise InputError(
            f"Too few of one outcome: {yes:,} {what} have the positive one and {no:,} the other, "
            f"and a model needs {FEWEST_OF_EACH_OUTCOME} of each. Export more people or columns."
        )


def _require_inputs(task: Task, count: int) -> None:
    if task == "performance" and count < FEWEST_RATINGS:
        raise InputError(
            f"A performance model needs {FEWEST_RATINGS} or more columns of ratings from 1 to 5, "
            f"and {count} are usable. Add ratings, or give another scale with --scale LOW-HIGH or "
            "with --levels and its words, lowest first."
        )
    if not count:
        raise InputError("No column is left to learn from. Add some, or use --allow COL.")
