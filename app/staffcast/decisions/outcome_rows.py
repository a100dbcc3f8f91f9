"""Outcomes that are given one to a row: who, yes or no, and when."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffcast.bundle.manifest import Manifest
from staffcast.errors import InputError, Problem, RecordError
from staffcast.intake.date_orders import DateOrders
from staffcast.intake.definitions import NamedCells, OutcomeCells
from staffcast.intake.employment import read_days
from staffcast.intake.ids import id_text
from staffcast.intake.options import IntakeOptions
from staffcast.intake.outcomes import known_outcomes
from staffcast.intake.source import Source
from staffcast.ledger.outcomes import Outcome
from staffcast.schema.headers import named_header
from staffcast.values.dates import proven_order, read_date
from staffcast.values.words import UnreadableError, Value, header_key

NO_IDS = "The file has no employee ids. Name their column with --id COL."

_MOST_PROBLEMS = 10


class OutcomeRow(NamedTuple):
    place: str  # where it stands, for a message
    employee_id: Value
    happened: bool | None  # None: it says neither yes nor no
    day: Value
    cells: NamedCells = ()
    resigned: bool | None = None


def read_rows(rows: Iterable[OutcomeRow], as_of: date, manifest: Manifest) -> list[Outcome]:
    rows = list(rows)
    order = proven_order(row.day for row in rows)
    found: dict[tuple[str, date], Outcome] = {}
    problems = []
    for row in rows:
        try:
            outcome = _read(row, read_date(row.day, order), as_of, manifest)
            earlier = found.setdefault((outcome.employee_id, outcome.day), outcome)
            if earlier.happened != outcome.happened:
                raise UnreadableError("contradicts an earlier row for the same person and date")
        except (UnreadableError, RecordError) as error:
            problems.append(Problem(row.place, str(error)))
    refuse(problems)
    return list(found.values())


def rows_of_table(
    source: Source,
    manifest: Manifest,
    options: IntakeOptions,
    cells: OutcomeCells,
    target: str,
    positive: Sequence[str],
    date_column: str | None,
) -> Iterator[OutcomeRow]:
    """Rows with a blank outcome are passed over: nothing is known of them yet."""
    labels = source.cells(target).map(lambda value: value, object)
    labels[list(source.asides)] = None
    results = known_outcomes(manifest.task, target, labels.tolist(), positive, manifest.reading)
    known = np.flatnonzero(~np.isnan(results))
    ids = source.ids(options.id_column)
    people = ids.at(known)
    if len(known) and not ids.problems and all(who is None for who in people):
        raise InputError(NO_IDS)
    days, problems = _days(source, manifest, options, date_column, results == 1)
    problems |= {at: found[0].message for at, found in ids.problems.items()}
    places = {at: f"row {source.row_numbers[at]}" for at in known.tolist()}
    refuse([Problem(places[at], problems[at]) for at in sorted(problems) if at in places])
    # Where the user has said what means yes, no model reads the outcome's column in its own way.
    own, reason = manifest.reading.target, manifest.reading.exit_reason
    is_users_word = bool(positive) or own is None or header_key(own) != header_key(target)
    reason_header = source.header(reason) if reason else None
    overruled = {target, own, own and source.header(own)} - {reason_header}
    for (at, place), who in zip(places.items(), people, strict=True):
        named, resigned = cells.at(at)
        if is_users_word:
            named = tuple(cell for cell in named if cell[0] not in overruled)
        yield OutcomeRow(place, who, bool(results[at]), days[at], named, resigned)


def refuse(problems: list[Problem]) -> None:
    if len(problems) > _MOST_PROBLEMS:
        more = len(problems) - _MOST_PROBLEMS
        problems[_MOST_PROBLEMS:] = [Problem("other rows", f"{more:,} more cannot be read")]
    if problems:
        raise RecordError(problems)


def _days(
    source: Source,
    manifest: Manifest,
    options: IntakeOptions,
    date_column: str | None,
    happened: NDArray[np.bool_],
) -> tuple[list[str | None], dict[int, str]]:
    """Each row's date, and why any is unreadable. With no column of dates, exit dates serve."""
    header = named_header(source.headers, "--date", date_column) if date_column else None
    header = header or source.header("date")
    applies = np.ones_like(happened)
    if header is None and manifest.task == "attrition":
        header, applies = next(iter(source.layout.employment.exits), None), happened
    if header is None:
        return [None] * len(happened), {}
    order = DateOrders(manifest, source.proven_order, options.date_order, [header]).of(header)
    days, unread = read_days(source.cells(header), order)
    days[~applies] = np.datetime64("NaT", "D")
    texts = [day and day.isoformat() for day in days.tolist()]
    return texts, {at: why for at, why in unread.items() if applies[at]}


def _read(row: OutcomeRow, day: date | None, as_of: date, manifest: Manifest) -> Outcome:
    who = id_text(row.employee_id)
    if who is None:
        raise UnreadableError("expected an employee id")
    if row.happened is None:
        raise UnreadableError("expected yes or no")
    is_undated_exit = manifest.task == "attrition" and row.happened and day is None
    if is_undated_exit and not _has_no_horizon(manifest):
        raise UnreadableError("someone who left needs the `date` of their exit")
    if (day or as_of) > date.today() + timedelta(1):  # it is already tomorrow somewhere
        raise UnreadableError("the date is in the future")
    return Outcome(who, day or as_of, row.happened, row.cells, row.resigned, is_undated_exit)


def _has_no_horizon(manifest: Manifest) -> bool:
    """Such a model is judged by whether people left, and not by when."""
    return bool(manifest.inputs) and manifest.horizon_months is None
