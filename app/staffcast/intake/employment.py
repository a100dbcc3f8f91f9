"""Whether a row's person is employed on a day, from whichever columns speak of it."""

from collections.abc import Callable, Sequence
from datetime import date
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from staffcast.bundle.manifest import Manifest
from staffcast.errors import Problem
from staffcast.intake.cells import Cells, Order, Problems
from staffcast.intake.statuses import Mark, by_values, by_words, usual_mark
from staffcast.intake.vocabulary import Role, employment_status, header_role
from staffcast.schema.fields import Tenure
from staffcast.schema.headers import headers_named
from staffcast.values.dates import read_date
from staffcast.values.horizons import Days
from staffcast.values.words import FLAGS, UnreadableError, fold

_EPOCH = date(1970, 1, 1).toordinal()
_NO_DATE = np.datetime64("NaT", "D")


class Standing(IntEnum):
    EMPLOYED = 0
    EXITED = 1
    MARKED_AS_LEFT = 2
    OFF_THE_ROSTER = 3
    NOT_YET_HIRED = 4
    OTHER_SNAPSHOT = 5
    REPEATED = 6
    NOT_A_PERSON = 7
    OTHER_RATER = 8  # it shows the answer of its panel's first row


LEAVERS = (Standing.EXITED, Standing.MARKED_AS_LEFT, Standing.OFF_THE_ROSTER)
EXPLANATIONS = {
    Standing.EXITED: "Already left: the exit date has passed.",
    Standing.MARKED_AS_LEFT: "Already left: their status or outcome says so.",
    Standing.OFF_THE_ROSTER: "Already left: missing from the latest snapshot.",
    Standing.NOT_YET_HIRED: "Not yet hired: the hire date is still to come.",
    Standing.OTHER_SNAPSHOT: "Another snapshot: only the latest roster up to the day is scored.",
    Standing.REPEATED: "Repeated: a later row stands for this person.",
    Standing.NOT_A_PERSON: "Not a person: a heading, a total or a note.",
}


class Employment(NamedTuple):
    """What each row says. Every array is (rows,)."""

    hired: Days
    exited: Days  # an exit from an earlier job is none
    marked: NDArray[np.bool_]  # a status, a flag or the outcome says that they have left
    problems: Problems  # exit dates that cannot be read

    def standings(self, day: date) -> NDArray[np.uint8]:
        on = np.datetime64(day)
        standings = np.full(len(self.marked), Standing.EMPLOYED, np.uint8)
        # A status describes the day of the export. An exit date tells if it held on this day too.
        standings[self.marked & np.isnat(self.exited)] = Standing.MARKED_AS_LEFT
        standings[self.exited <= on] = Standing.EXITED
        standings[self.hired > on] = Standing.NOT_YET_HIRED
        return standings


class EmploymentColumns:
    """The headers that speak of employment: those that training used, and the usual ones."""

    def __init__(self, manifest: Manifest, headers: Sequence[str], inputs: dict[str, list[str]]):
        roles = {header: role for header in headers if (role := header_role(header))}

        def usual(role: Role) -> list[str]:
            return [header for header in roles if roles[header] == role]

        tenures = [h for f in manifest.inputs if isinstance(f, Tenure) for h in inputs[f.name]]
        self.first_hires = (
            tenures or headers_named(headers, manifest.reading.hired) or usual("hire date")
        )
        self.hires = list(dict.fromkeys(self.first_hires + usual("hire date")))
        self.exits = headers_named(headers, manifest.exit_header) or usual("exit date")
        # Beside ratings, an End Date is that of the survey or of the review period.
        if not self.exits and manifest.task == "attrition":
            self.exits = usual("likely exit date")

        learnt_from = {header for found in inputs.values() for header in found}
        flags = [h for h in usual("left flag") + usual("active flag") if h not in learnt_from]
        # Some exports write the status where the exit date would be.
        self.marks: dict[str, Mark] = dict.fromkeys(self.exits, by_words)
        self.marks |= {h: mark for h in usual("status") + flags if (mark := usual_mark(h))}
        if manifest.task == "attrition":
            outcome = by_values(manifest.reading.positive)
            self.marks |= dict.fromkeys(headers_named(headers, manifest.reading.target), outcome)
        # A column headed Left or Terminated may hold the date in place of a flag.
        self.possible_exits = [h for h in usual("left flag") if h not in self.exits]
        self._exit_dates = {*self.exits, *self.possible_exits}

    @property
    def dates(self) -> list[str]:
        return [*self.hires, *self.exits, *self.possible_exits]

    def suggest_leaving(self, record: dict[str, Any]) -> bool:
        """A quick look, which spares nearly every lone record the full reading."""
        for header, says_left in self.marks.items():
            value = record[header]
            if says_left([value])[0] or (header in self._exit_dates and _may_be_an_exit(value)):
                return True
        return False

    def read(
        self, cells: Callable[[str], Cells], rows: int, day: date, order_of: Callable[[str], Order]
    ) -> Employment:
        days, problems = {}, Problems()
        for header in self.dates:
            days[header], messages = read_days(cells(header), order_of(header))
            if header in self.exits:
                problems |= {at: [_unreadable_exit(why)] for at, why in messages.items()}

        unknown = np.full(rows, _NO_DATE)
        hires = [days[header] for header in self.hires]
        past_hires = [np.where(hired <= np.datetime64(day), hired, _NO_DATE) for hired in hires]
        last_hired = np.fmax.reduce([unknown, *past_hires])
        exits = [days[header] for header in self.exits + self.possible_exits]
        exits = [np.where(exited < last_hired, _NO_DATE, exited) for exited in exits]

        marked = np.zeros(rows, np.bool_)
        for header, says_left in self.marks.items():
            column = cells(header)
            marked |= np.array(says_left(column.values), np.bool_)[column.codes]
        return Employment(
            hired=np.fmin.reduce([unknown, *(days[header] for header in self.first_hires)]),
            exited=np.fmin.reduce([unknown, *exits]),
            marked=marked,
            problems=problems,
        )


def read_days(cells: Cells, order: Order) -> tuple[Days, dict[int, str]]:
    """(rows,) dates, and by position why a cell is no date. A status such as Active is a blank."""
    ordinals, messages = [0] * len(cells.values), {}
    for code, value in enumerate(cells.values):
        try:
            if found := read_date(value, None if order == "mixed" else order):
                ordinals[code] = found.toordinal()
        except UnreadableError as error:
            if not (isinstance(value, str) and employment_status(value)):
                messages[code] = str(error)
    numbers = np.array(ordinals, np.int64)
    days = np.where(numbers > 0, (numbers - _EPOCH).view("datetime64[D]"), _NO_DATE)
    unread = np.flatnonzero(np.isin(cells.codes, list(messages))).tolist() if messages else []
    return days[cells.codes], {at: messages[int(cells.codes[at])] for at in unread}


def _may_be_an_exit(value: Any) -> bool:
    try:
        return bool(value) and read_date(str(value)) is not None
    except UnreadableError:
        return employment_status(str(value)) is None and fold(value) not in FLAGS


def _unreadable_exit(why: str) -> Problem:
    return Problem("exit date", f"{why} (--blank WORD makes a word stand for no date)")
