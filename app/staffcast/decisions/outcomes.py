"""Reading what really happened, from requests or from a file. One bad row refuses them all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import TYPE_CHECKING

from staffcast.errors import InputError, Problem, RecordError
from staffcast.intake.ids import id_text
from staffcast.ledger.outcomes import Outcome
from staffcast.schema.records import LONGEST_ID
from staffcast.tasks import Task
from staffcast.values.dates import proven_order, read_date
from staffcast.values.words import FLAGS, UnreadableError, Value, fold, is_blank

if TYPE_CHECKING:
    from staffcast.tables.table import Table

_MOST_PROBLEMS = 10

Row = tuple[str, Value, Value, Value]  # where it stands, then the id, the outcome and the date


@dataclass(frozen=True)
class Columns:
    """Where a file keeps its outcomes. With `exited`, a person left if they have an exit date."""

    id: str = "employee_id"
    target: str = "outcome"
    positive: Sequence[str] = ()
    date: str | None = None
    exited: str | None = None


def read_rows(task: Task, rows: Iterable[Row], as_of: date | None = None) -> list[Outcome]:
    """An outcome with no date is dated `as_of`: today, by default."""
    rows = list(rows)
    order, as_of = proven_order(row[3] for row in rows), as_of or _today()
    found: dict[tuple[str, date], Outcome] = {}
    problems = []
    for place, employee_id, happened, day in rows:
        try:
            outcome = _read(task, employee_id, happened, read_date(day, order), as_of)
            if found.setdefault((outcome.employee_id, outcome.day), outcome) != outcome:
                raise UnreadableError("contradicts an earlier row for the same person and date")
        except UnreadableError as error:
            problems.append(Problem(place, str(error)))
    if len(problems) > _MOST_PROBLEMS:
        more = len(problems) - _MOST_PROBLEMS
        problems[_MOST_PROBLEMS:] = [Problem("other rows", f"{more:,} more cannot be read")]
    if problems:
        raise RecordError(problems)
    return list(found.values())


def read_file(task: Task, table: "Table", columns: Columns, as_of: date | None) -> list[Outcome]:
    """Rows with a blank outcome are passed over: nothing is known of them yet."""
    places = [f"row {number}" for number in table.row_numbers]
    ids = _column(table, columns.id, "id")
    if columns.exited:
        if task != "attrition":
            raise InputError("Exit dates are outcomes of the attrition model only.")
        exits = _column(table, columns.exited, "exited")
        results, dates = _from_exits(places, exits, as_of or _today())
        _require_one_status(places, ids, results)
    else:
        results = _labels(_column(table, columns.target, "target"), columns.positive)
        dates = _column(table, columns.date or "date", "date", optional=not columns.date)
    rows = zip(places, ids, results, dates, strict=True)
    return read_rows(task, (row for row in rows if not is_blank(row[2])), as_of)


def _read(task: Task, employee_id: Value, result: Value, day: date | None, as_of: date) -> Outcome:
    who, flag = id_text(employee_id), FLAGS.get(fold(result))
    if who is None or len(who) > LONGEST_ID or "\0" in who:
        raise UnreadableError(f"expected an employee id of 1 to {LONGEST_ID} characters")
    if flag is None:
        raise UnreadableError("expected yes or no; for other words, name the `positive` ones")
    if day is None and flag and task == "attrition":
        raise UnreadableError("someone who left needs the `date` of their exit")
    if (day := day or as_of) > _today() + timedelta(1):  # it is already tomorrow somewhere
        raise UnreadableError("the date is in the future")
    return Outcome(who, day, bool(flag))


def _labels(values: list[Value], positive: Sequence[str]) -> list[Value]:
    if not positive:
        return values
    wanted = set(map(fold, positive))
    if wanted.difference(map(fold, values)):
        raise InputError("One `positive` value is in no row. Check its spelling, or leave it out.")
    return [None if is_blank(value) else fold(value) in wanted for value in values]


def _from_exits(
    places: list[str], exits: list[Value], as_of: date
) -> tuple[list[Value], list[Value]]:
    """Someone who is working out their notice has not left yet."""
    order = proven_order(exits)
    dates: list[Value] = []
    for place, value in zip(places, exits, strict=True):
        try:
            day = read_date(value, order)
        except UnreadableError as error:
            raise RecordError([Problem(place, str(error))]) from None
        dates.append(day.isoformat() if day and day <= as_of else None)
    return [day is not None for day in dates], dates


def _require_one_status(places: list[str], ids: list[Value], left: list[Value]) -> None:
    """In a file of snapshots, a leaver's earlier rows would say that they are still employed."""
    first: dict[str | None, Value] = {}
    for place, who, status in zip(places, map(id_text, ids), left, strict=True):
        if who and first.setdefault(who, status) != status:
            message = "this person has rows with and without an exit date; keep only their latest"
            raise RecordError([Problem(place, message)])


def _column(table: "Table", name: str, option: str, *, optional: bool = False) -> list[Value]:
    from staffcast.schema.headers import find_header

    if header := find_header(table.frame.columns, name):
        return table.frame[header].to_list()
    if not optional:
        raise InputError(f"The file has no column {name}. Name it with the `{option}` option.")
    return [None] * table.frame.height


def _today() -> date:
    return datetime.now(UTC).date()  # the log's days are UTC's
