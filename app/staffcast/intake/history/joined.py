"""A table of people, joined with what their history says on the day."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from staffcast.bundle.history import Derivation, DerivedInput, HistoryRecipe, HistorySource
from staffcast.bundle.manifest import Manifest
from staffcast.errors import InputError, Problem
from staffcast.intake.cells import Positions
from staffcast.intake.employment import Standing
from staffcast.intake.history.coverage import gaps, require_enough
from staffcast.intake.history.derive import derive, read_history, sort_out
from staffcast.intake.history.given import GivenTable, open_tables, recognise
from staffcast.intake.history.staff import Staff
from staffcast.intake.options import IntakeOptions
from staffcast.intake.outcomes import resignations
from staffcast.intake.roster import Roster
from staffcast.intake.rules import Census, take_census, take_roster
from staffcast.intake.table_source import TableIds, TableSource
from staffcast.schema.headers import find_header
from staffcast.schema.records import EMPLOYEE_ID
from staffcast.tables.table import Table

_NO_ID = Problem(EMPLOYEE_ID, "is blank, so the person's history cannot be found")


def roster_with_history(manifest: Manifest, table: Table, options: IntakeOptions) -> Roster:
    source = TableSource(manifest, table, options.day)
    derived = {each.header for each in manifest.history.inputs}
    held = [h for f in manifest.inputs if f.header in derived for h in source.layout.inputs[f.name]]
    if not options.history and len(held) >= len(derived):  # as `staffcast inputs` writes them
        return take_roster(manifest, source, options)

    census = take_census(manifest, source, options)
    saved = manifest.reading
    given = open_tables(
        options.history, options.encoding or saved.encoding, (*saved.blanks, *options.blanks)
    )
    given = [part for part in given if not part.is_copy_of(source.headers, saved.snapshot_date)]
    recipe = _showing(manifest, source, given, options.columns)
    held += [h for each in recipe.inputs if (h := source.header(each.header))]
    parts, warnings = sort_out(recipe, given)
    if recipe.inputs:
        rows = np.flatnonzero(census.standings != Standing.OTHER_SNAPSHOT)
        staff = _staff(manifest, source, census, rows, options)
        tables = read_history(recipe, parts, staff, options.date_order)
        require_enough(recipe, tables, staff, options.day)
        warnings += gaps(manifest.history, tables, options.day)
        places = pl.repeat(None, table.frame.height, dtype=pl.UInt32, eager=True)
        places.scatter(rows, np.arange(len(rows)))
        columns = [column.gather(places) for column in derive(recipe, tables, staff)]
        # The table's own copy of such a column is the latest value, which may not be the day's.
        own = [column for column in table.frame if column.name not in held]
        table = replace(table, frame=pl.DataFrame(own).with_columns(columns))
    roster = take_roster(manifest, TableSource(manifest, table, options.day), options, census)
    problems = roster.problems
    if manifest.history.inputs:
        unknown = roster.people[roster.ids.hashes()[roster.people] == 0]
        problems = dict(sorted((problems | {at: [_NO_ID] for at in unknown.tolist()}).items()))
    return replace(roster, problems=problems, warnings=tuple(warnings))


def _showing(
    manifest: Manifest, source: TableSource, given: Sequence[GivenTable], names: Sequence[str]
) -> HistoryRecipe:
    """The model's recipe, with the value on the day of each history column that is named."""
    recipe, layout = manifest.history, source.layout
    inputs = {derived.header: derived for derived in recipe.inputs}
    at_hand = [table for part in given if (table := recognise(part, recipe.tables))]
    in_use = {
        manifest.reading.exit_reason,
        *layout.employment.dates,
        *chain(*layout.inputs.values()),
    }
    for name in names:
        own = source.header(name)
        if own and own in in_use:
            continue
        # Where the table has the column too, history is preferred but not insisted on.
        for table in at_hand if own else [*at_hand, *recipe.tables]:
            header = find_header(table.headers, name)
            if not header or find_header(list(inputs), name):
                continue
            only_dates_rows = own and header in table.dating
            if not only_dates_rows:
                how = Derivation(
                    measure="value", source=HistorySource(table=table.name, column=header)
                )
                inputs[header] = DerivedInput(header=header, meaning="", derivation=how)
    return HistoryRecipe(tables=recipe.tables, inputs=tuple(inputs.values()))


def _staff(
    manifest: Manifest, source: TableSource, census: Census, rows: Positions, options: IntakeOptions
) -> Staff:
    assert isinstance(census.ids, TableIds)
    if not census.ids.headers:
        raise InputError(
            "History is matched to people by their id, and the table has no such column. Add "
            f"{manifest.id_header}, or name it with --id COL."
        )
    ids, employment = census.ids.column.cast(pl.String), census.employment
    jobs = {
        "id": ids,
        "hired": employment.hired,
        "exited": employment.exited,
        "resigned": _resigned(manifest, source),
    }
    cases = {
        "id": ids.gather(rows),
        "day": np.full(len(rows), options.day, "datetime64[D]"),
        "employed": census.standings[rows] == Standing.EMPLOYED,
    }
    return Staff(pl.DataFrame(cases), pl.DataFrame(jobs))


def _resigned(manifest: Manifest, source: TableSource) -> pl.Series:
    counting = [each for each in manifest.history.inputs if each.derivation.resignations]
    if not counting:
        return pl.repeat(False, len(source.row_numbers), eager=True)
    header = source.header(str(manifest.reading.exit_reason))
    if header is None:
        raise InputError(
            f"The input '{counting[0].header}' needs the column {manifest.reading.exit_reason}, "
            "which the table lacks."
        )
    reasons = source.cells(header)
    texts = [str(value) for value in reasons.values if value is not None]
    counted = set(resignations(texts, manifest.reading.resignation))
    return pl.Series(reasons.map(lambda value: value in counted, np.bool_))
