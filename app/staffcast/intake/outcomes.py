"""Which values mean yes: for training, `audit` and loaded outcomes alike. It is never guessed."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from staffcast.bundle.reading import Reading
from staffcast.errors import InputError
from staffcast.intake.names import holds_personal_names
from staffcast.intake.vocabulary import outcome_word, yes_may_be_negative
from staffcast.schema.headers import headers_named
from staffcast.tasks import SMALLEST_GROUP, Task
from staffcast.values.odds import Floats
from staffcast.values.wording import count_of
from staffcast.values.words import FLAGS, Value, fold, is_blank

Tally = Mapping[str, int]  # how many rows hold each of a column's values, blanks aside

_MEANING = {"attrition": "the person left", "performance": "the person met their goals"}
_VALUES_NAMED = 12
_SHORTEST_STEM = 4  # `Resign` stands for `Resigned`, but `Re` does not stand for `Retired`


def known_outcomes(
    task: Task,
    header: str,
    cells: Sequence[Value],
    positive: Sequence[str] = (),
    reading: Reading | None = None,
) -> Floats:
    """1 or 0 for each cell, and NaN for a blank.

    In the column that a model was trained on, yes means what it did then, unless `positive` is
    given.
    """
    trained = reading.positive if reading and headers_named([header], reading.target) else ()
    texts = [None if is_blank(cell) else str(cell) for cell in cells]
    tally = Counter(text for text in texts if text is not None)
    yes = None if positive else as_trained(tally, trained)
    if yes is None:
        yes = set(positive_values(task, header, tally, positive))
    return np.array([np.nan if text is None else text in yes for text in texts], np.float64)


def as_trained(values: Collection[str], trained: Sequence[str]) -> set[str] | None:
    """The values that meant yes in training. None if the column has changed its words since."""
    yes = set(_equal_to(trained, values))
    return yes if yes or (trained and are_flags([*values, *trained])) else None


def one_outcome(task: Task, value: Value) -> bool | None:
    """For a field that is documented to mean yes when true. None if it says neither."""
    flag = FLAGS.get(fold(value))
    return outcome_word(task, value) if flag is None else bool(flag)


def positive_values(task: Task, header: str, tally: Tally, positive: Sequence[str]) -> list[str]:
    """Those that the user named or, where every value's meaning is plain, those that mean yes."""
    for value in positive:
        if not _equal_to([value], tally):
            held = listing(header, tally)
            raise InputError(f"--positive: {header} never holds {value!r}, only {held}.")
    if positive:
        return _equal_to(positive, tally)
    meanings: dict[str, bool | None]
    if not are_flags(tally):
        meanings = {value: outcome_word(task, value) for value in tally}
    elif yes_may_be_negative(task, header):
        meanings = dict.fromkeys(tally)
    else:
        meanings = {value: bool(FLAGS[fold(value)]) for value in tally}
    # Of two words such as Stay and Leave, one is the yes, though each can describe an employee.
    two_noes = len(set(map(fold, tally))) == 2 and not any(meanings.values())
    if None in meanings.values() or (two_noes and not are_flags(tally)):
        raise unclear_outcome(task, header, tally)
    return [value for value, is_yes in meanings.items() if is_yes]


def unclear_outcome(task: Task, header: str, tally: Tally) -> InputError:
    return InputError(
        f"{header} holds {listing(header, tally)}. Say which means that {_MEANING[task]} "
        "with --positive VALUE, once for each such value."
    )


def resignations(reasons: Collection[str], resignation: Sequence[str]) -> list[str]:
    """The exit reasons that count as leaving: those that begin with a value of `resignation`.

    A value that starts with `=` must be the whole reason.
    """
    whole = set(_equal_to([value.removeprefix("=") for value in resignation], reasons))
    starts = [fold(value).removesuffix("*") for value in resignation if not value.startswith("=")]
    return [
        reason
        for reason in reasons
        if reason in whole or any(_begins_with(fold(reason), start) for start in starts)
    ]


def named_resignations(header: str, tally: Tally, resignation: Sequence[str]) -> list[str]:
    """As `resignations`, for values that a user has just typed, each of which must be found."""
    if not resignation:
        raise InputError(
            f"{header} holds {listing(header, tally)}. Say which count as a resignation with "
            "--resignation VALUE, once for each."
        )
    for value in resignation:
        if not resignations(tally, [value]):
            raise InputError(
                f"--resignation: {header} never holds {value!r}, only {listing(header, tally)}."
            )
    return resignations(tally, resignation)


def are_flags(values: Collection[str]) -> bool:
    """Whether they all say yes or no. Shifts N, F and T are three things, though each could."""
    words = set(map(fold, values))
    letters = [FLAGS.get(word) for word in words if len(word) == 1 and word.isalpha()]
    return words <= FLAGS.keys() and len(letters) == len(set(letters))


def listing(header: str, tally: Tally) -> str:
    """The values, for a message. Those that could point to one person are not shown."""
    common = [value for value, rows in tally.items() if rows >= SMALLEST_GROUP]
    shown = [repr(value[:40]) for value in common[:_VALUES_NAMED]]
    others = len(tally) - len(shown)
    if not shown or holds_personal_names(header, tally):
        return count_of(len(tally), "value")
    if others:
        shown.append(count_of(others, "other value"))
    return ", ".join(shown)


def _equal_to(wanted: Sequence[str], values: Collection[str]) -> list[str]:
    """In a column of yes and no, `1` names `Yes`."""
    words = set(map(fold, wanted))
    if are_flags(values):
        flags = {FLAGS.get(word) for word in words}
        return [value for value in values if FLAGS[fold(value)] in flags]
    return [value for value in values if fold(value) in words]


def _begins_with(reason: str, start: str) -> bool:
    """A number or a short code must end where the reason's does: `1` is no start of `10`."""
    if not start or not reason.startswith(start):
        return False
    last, following = start[-1], reason[len(start) : len(start) + 1]
    if last.isdigit():
        return not following.isdigit()
    is_code = len(start) < _SHORTEST_STEM and start.isascii() and last.isalpha()
    return not (is_code and following.isalpha())
