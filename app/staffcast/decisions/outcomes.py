"""Loading what really happened, from a request or a file. One bad row refuses them all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sqlalchemy import Engine

from staffcast.bundle.manifest import Manifest
from staffcast.bundle.store import ModelStore
from staffcast.decisions.exits import exits_as_outcomes
from staffcast.decisions.known import Known
from staffcast.decisions.outcome_rows import NO_IDS, OutcomeRow, read_rows, refuse, rows_of_table
from staffcast.errors import InputError, Problem
from staffcast.intake.careers import read_careers
from staffcast.intake.definitions import OutcomeCells, saved_manifests, with_stated_target
from staffcast.intake.employment import Standing
from staffcast.intake.options import IntakeOptions
from staffcast.intake.rules import Census, take_census
from staffcast.intake.source import Source
from staffcast.ledger.outcomes import Outcome, OutcomeChanges, store_outcomes
from staffcast.ledger.people import list_receipts
from staffcast.ledger.runs import latest_run
from staffcast.schema.headers import named_header
from staffcast.tables.limits import Limits
from staffcast.tasks import Task


@dataclass(frozen=True)
class OutcomeColumns:
    """Where a file keeps its outcomes, if not where the live model's training table did."""

    target: str | None = None
    positive: Sequence[str] = ()
    date: str | None = None
    exited: str | None = None
    exit_reason: str | None = None
    resignation: Sequence[str] = ()


class Loaded(NamedTuple):
    read: int
    new: int
    not_scored: int  # people with no decision in the log, about whom nothing is kept


class OutcomeLoader:
    def __init__(self, engine: Engine, store: ModelStore, task: Task, key: str) -> None:
        self._engine, self._store, self._task, self._key = engine, store, task, key
        if store.live_version(task):
            self._manifest = with_stated_target(store.open(task).manifest)
        else:  # with no model to go by, the usual headers serve
            self._manifest = Manifest.model_construct(task=task, inputs=())  # type: ignore[call-arg]
        self._erasures = list_receipts(engine)
        self._known = Known(engine, task)

    def rows(self, rows: Iterable[OutcomeRow], day: date) -> Loaded:
        """An outcome with no date is dated `day`."""
        found = read_rows(rows, day, self._manifest)
        return self._keep(found, {each.employee_id for each in found})

    def file(
        self,
        file: Path | bytes,
        columns: OutcomeColumns,
        options: IntakeOptions,
        limits: Limits | None = None,
    ) -> Loaded:
        from staffcast.intake.table_source import TableSource  # Polars loads with the first file
        from staffcast.tables.reader import read_table

        manifest = self._manifest
        table = read_table(file, limits=limits, **options.for_reader(manifest.reading))
        if columns.exited:
            if self._task != "attrition":
                raise InputError("Exit dates are outcomes of the attrition model only.")
            if columns.target or columns.date or columns.positive:
                raise InputError("--exited takes the place of --target, --positive and --date.")
            exited = named_header(table.frame.columns, "--exited", columns.exited)
            manifest = manifest.model_copy(update={"exit_header": exited})
        source = TableSource(manifest, table, options.day)
        manifests = saved_manifests(self._store, self._task).values()
        cells = OutcomeCells(source, manifests, columns.exit_reason, columns.resignation)
        if target := self._target(source, columns):
            rows = rows_of_table(
                source, manifest, options, cells, target, columns.positive, columns.date
            )
            return self.rows(rows, options.day)
        return self._export(source, manifest, cells, options)

    def _target(self, source: Source, columns: OutcomeColumns) -> str | None:
        """The column of yes and no. None for an export that says who has left in other ways."""
        if columns.target:
            return named_header(source.headers, "--target", columns.target)
        if columns.exited:
            return None
        own = self._manifest.reading.target
        is_export = self._task == "attrition" and not (columns.positive or columns.date)
        target = (own and source.header(own)) or source.header("outcome")
        if target is None and not is_export:
            raise InputError("Name the column that holds the outcome, with --target COL.")
        return target

    def _export(
        self, source: Source, manifest: Manifest, cells: OutcomeCells, options: IntakeOptions
    ) -> Loaded:
        day, known = options.day, self._known
        if day > date.today():
            raise InputError("--as-of is in the future. Give the day on which the file was made.")
        census = take_census(manifest, source, options)
        people = _people_in(source, census)
        careers = read_careers(source, census, day, people)
        scored = {who: career for who, career in careers.items() if who in known.last_scored}
        previous = latest_run(self._engine, self._task, before=day)
        found, withdrawn = exits_as_outcomes(known, scored, cells, day, previous)
        exits = sum(len(each.exits) for each in careers.values())
        stays = sum(each.last_seen is not None for each in careers.values())
        return self._keep(found, people, withdrawn)._replace(read=exits + stays)

    def _keep(
        self, found: Sequence[Outcome], people: set[str], withdrawn: Sequence[int] = ()
    ) -> Loaded:
        changes = self._known.changes(found, withdrawn)
        store_outcomes(self._engine, self._task, changes, self._key)
        if list_receipts(self._engine) != self._erasures:  # someone was erased during the load
            since = Known(self._engine, self._task)
            erased = self._known.last_scored.keys() - since.last_scored.keys()
            rows = [row for row, outcome in since.held.items() if outcome.employee_id in erased]
            store_outcomes(self._engine, self._task, OutcomeChanges(removed=rows), self._key)
        return Loaded(len(found), len(changes.added), len(people - self._known.last_scored.keys()))


def _people_in(source: Source, census: Census) -> set[str]:
    """The ids in an export, once it is sure to say plainly who has left."""
    columns, standings = source.layout.employment, census.standings
    if not columns.marks and Standing.OTHER_SNAPSHOT not in standings:
        raise InputError(
            "No column says who has left. Name the exit dates with --exited COL, or a column of "
            "yes and no with --target COL."
        )
    rows = np.flatnonzero(standings != Standing.NOT_A_PERSON)
    ids = dict(zip(rows.tolist(), census.ids.at(rows), strict=True))
    if all(who is None for who in ids.values()):
        raise InputError(NO_IDS)
    problems = {at: found[0].message for at, found in census.employment.problems.items()}
    problems |= {at: found[0].message for at, found in census.ids.problems.items()}
    if not columns.hires:  # nothing tells a return to work from a leaver's older row
        employed = {who for at, who in ids.items() if standings[at] == Standing.EMPLOYED}
        for at in np.flatnonzero(standings == Standing.EXITED).tolist():
            if ids[at] is not None and ids[at] in employed:
                problems[at] = "this person has rows with and without an exit date; keep the latest"
    numbers = source.row_numbers
    refuse([Problem(f"row {numbers[at]}", problems[at]) for at in sorted(problems) if at in ids])
    return {str(who) for who in ids.values() if who is not None}
