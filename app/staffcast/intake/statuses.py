"""Which values of a status, a flag or an outcome say that a person has left."""

from collections.abc import Callable, Sequence
from functools import cache

from staffcast.intake.topics import as_keys
from staffcast.intake.vocabulary import employment_status, header_role
from staffcast.values.languages import phrases
from staffcast.values.words import FLAGS, Value, fold, header_key, is_blank

# For each of a column's distinct values, whether it says that its person has left.
Mark = Callable[[Sequence[Value]], list[bool]]

_MOST_STATUSES = 30


def usual_mark(header: str) -> Mark | None:
    """How a column with a usual header, such as `Status` or `Active`, marks a leaver."""
    match header_role(header):
        case "status":
            return by_status
        case "left flag":
            return by_values(("yes",))
        case "active flag":
            return by_values(("no",))
    return None


def by_words(values: Sequence[Value]) -> list[bool]:
    return [employment_status(value) == "left" for value in values]


def by_status(values: Sequence[Value]) -> list[bool]:
    """The column's other values tell what Separated and T mean."""
    unknown = {
        header_key(value)
        for value in values[:_MOST_STATUSES]
        if isinstance(value, str) and not employment_status(value) and not is_blank(value)
    }
    if not unknown:
        return by_words(values)
    if unknown & _listed("protected-values", "marital status"):
        return [False] * len(values)
    codes = _listed("values", "left code")
    # Beside A, T is terminated. Beside only P or R, it is temporary.
    if unknown <= codes or unknown & _listed("values", "employed code"):
        return [employment_status(value) == "left" or fold(value) in codes for value in values]
    return by_words(values)


@cache
def by_values(leaving: tuple[str, ...]) -> Mark:
    """Where one of the values that mean leaving is a yes or a no, any spelling of it will do."""
    words = set(map(fold, leaving))
    flags = {FLAGS[word] for word in words if word in FLAGS}
    words |= {word for word, flag in FLAGS.items() if flag in flags}
    return lambda values: [fold(v) in words or employment_status(v) == "left" for v in values]


@cache
def _listed(section: str, key: str) -> frozenset[str]:
    return frozenset(phrases(section, key, as_keys))
