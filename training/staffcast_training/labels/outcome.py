"""Reading a target column. Which value is the positive one is never guessed."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from staffcast.errors import InputError
from staffcast.intake.vocabulary import Vocabulary
from staffcast.tables.table import Table
from staffcast.tasks import Task
from staffcast.values.words import FLAGS, fold, header_key
from staffcast_training.columns.calendar import is_date
from staffcast_training.columns.column import Column, Mask
from staffcast_training.columns.infer import is_flag

LEFT = frozenset(
    "left leaver exited terminated termed resigned quit separated departed inactive attrited "  # noqa: SIM905
    "former exemployee voluntarilyterminated involuntarilyterminated terminatedforcause "
    "dismissed retired parti ausgetreten ausgeschieden desligado".split()
)
_STAYED = "stayed stay stayer active employed current currentemployee retained actif aktiv ativo"
_MET = "met achieved pass passed success successful meets exceeds fullymeets"
_MISSED = "notmet unmet notachieved missed fail failed unsuccessful doesnotmeet"

_POSITIVE_WORDS = {"attrition": LEFT, "performance": frozenset(_MET.split())}
_NEGATIVE_WORDS = {"attrition": _STAYED.split(), "performance": _MISSED.split()}
_MEANING = {"attrition": "the person left", "performance": "the person met their goals"}

# Headers under which a yes may well mean the opposite.
_REVERSED = {
    "attrition": Vocabulary(
        "active actif aktiv activo ativo attivo actief employed current present working status "
        "statut estado situacao not no non",
        "stay retain retention remain still surviv censor reste geblieben permanec",
        unless="inactive",
    ),
    "performance": Vocabulary(
        "not no non low poor bad pip risk below less",
        "underperform lowperform poorperform fail missed unmet notmet unsatisf improvement",
    ),
}
_LEAVING = Vocabulary("left exit", "attrition termin turnover churn resign", unless="not no")


def read_outcome(task: Task, column: Column, positive: Sequence[str]) -> tuple[Mask, str]:
    """The rows with the positive outcome, and the values that were taken to mean it."""
    if len(column.values) > 2 and is_date(column):
        dates = f", or learn from dates with --hired COL --exited {column.header!r}"
        raise InputError(
            f"{column.header} holds dates, not outcomes. Give --target a column of yes and no"
            f"{dates * (task == 'attrition')}."
        )
    if len(column.values) < 2:
        blanks = " A blank is not read as a no: fill those cells in." * (not column.filled.all())
        hint = " Some systems hide leavers unless asked for them." * (task == "attrition")
        raise InputError(
            f"{column.header} holds one outcome at most, in {column.filled.sum():,} of "
            f"{len(column):,} rows, and a model needs both.{blanks or hint}"
        )
    chosen = matching(column, positive, "--positive") if positive else _evident(task, column)
    if not chosen:
        raise InputError(
            f"{column.header} holds {column.listing()}. Say which means that {_MEANING[task]} "
            "with --positive VALUE, once for each such value."
        )
    spelled = column.spellings.filter(column.values.is_in(chosen))
    return column.where(column.keys.is_in(chosen)), " or ".join(spelled)


def known_outcomes(
    task: Task, table: Table, header: str, positive: Sequence[str]
) -> NDArray[np.float64]:
    """1 or 0 for each of the table's rows, and NaN for a blank."""
    column = Column.of(table.frame[header], table.row_numbers.to_numpy())
    return np.where(column.filled, read_outcome(task, column, positive)[0], np.nan)


def matching(column: Column, wanted: Sequence[str], option: str) -> list[str]:
    """The column's values that the user named. In a column of yes and no, `1` names `Yes`."""
    flags = is_flag(column)
    meanings = {key: FLAGS[fold(key)] if flags else fold(key) for key in column.values}
    chosen = []
    for value in wanted:
        meaning = FLAGS.get(fold(value)) if flags else fold(value)
        if meaning not in meanings.values():
            listing = column.listing()
            raise InputError(f"{option}: {column.header} never holds {value!r}, only {listing}.")
        chosen += [key for key in meanings if meanings[key] == meaning]
    return chosen


def _evident(task: Task, column: Column) -> list[str]:
    """The values that can only mean the positive outcome, if every value's meaning is plain."""
    if len(column.values) > len(FLAGS):
        return []
    if is_flag(column):
        leaving = task == "attrition" and _LEAVING.found_in(column.header)
        reversible = _REVERSED[task].found_in(column.header) and not leaving
        return [] if reversible else [key for key in column.values if FLAGS[fold(key)]]
    words = {key: header_key(key) for key in column.values}
    positive = [key for key, word in words.items() if word in _POSITIVE_WORDS[task]]
    negative = [key for key, word in words.items() if word in _NEGATIVE_WORDS[task]]
    return positive if len(positive) + len(negative) == len(words) else []
