"""Telling whether a column holds people's names or ids, by its header and by its values."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import pairwise, takewhile

from staffcast.intake.topics import as_keys, is_unspaced
from staffcast.intake.vocabulary import header_role, speaks_of
from staffcast.values.languages import phrases
from staffcast.values.words import (
    FLAGS,
    LETTERS,
    Value,
    fold,
    header_key,
    is_blank,
    without_accents,
)

Words = tuple[str, ...]

_MOST_LOOKED_AT = 1000  # distinct values
_LONGEST_LABEL = 200
_FEWEST_TO_TELL = 6  # distinct values, where only their shape speaks
_PART_BREAK = re.compile(r"[()\[\]/|:;]|\s-\s|'s\b")
_WORD = re.compile(f"[{LETTERS}]+(?:['-][{LETTERS}]+)*")
_WITH_AN_INITIAL = re.compile(r"(?:[^\W\d]\. ?){1,2}[^\W\d]{3,}|[^\W\d]{3,},? (?:[^\W\d]\.){1,2}")
EMAIL = re.compile(r"\w@[\w-]+\.\w")


def holds_names(header: str, values: Iterable[Value]) -> bool:
    """Whether the values point to people: names, employee ids or email addresses."""
    texts = _distinct(values)
    emails = any(map(EMAIL.search, texts))
    return emails or names_ids(header) or holds_personal_names(header, texts)


def names_ids(header: str) -> bool:
    """Whether the header is that of anyone's id, such as `Badge No` or `Manager ID`."""
    if header_role(header) in ("id", "bare id"):
        return True
    key = header_key(header)
    whose = any(who in key for who in _listed("who"))
    return whose and _is_made_of("number", header) and not speaks_of("count", header)


def names_people(header: str) -> bool:
    """Whether the header is that of a name, such as `FIRST_NME` or `Name of supervisor`."""
    return speaks_of("personal name", header) or _is_made_of("name", header)


def names_the_employee(header: str) -> bool:
    """Whether the header is that of the row's own name, and not a manager's or a spouse's."""
    others = ("manager", "someone", "relative")
    return names_people(header) and not any(speaks_of(other, header) for other in others)


def holds_personal_names(header: str, values: Iterable[Value]) -> bool:
    """Names count wherever they stand, as in `Sales (Jane Doe)`."""
    texts = _distinct(values)
    labels = [parts for text in texts if (parts := _parts(text))]
    if not labels or all(fold(text) in FLAGS for text in texts):
        return False
    if names_people(header):
        return len(labels) >= len(texts) / 2  # `Nombre` is a name in Spanish, a count in French
    if sum(bool(_WITH_AN_INITIAL.fullmatch(text)) for text in texts) >= max(2, len(texts) / 2):
        return True
    return _has_known_names(header, labels) or _has_the_shape_of_names(header, labels)


def _has_known_names(header: str, labels: Sequence[list[Words]]) -> bool:
    # Towns, schools and shops are named after people, so one name proves nothing among them.
    of_places = speaks_of("place", header)
    if not of_places and _share(labels, _holds_a_full_name):
        return True
    known = _share(labels, lambda words: _is_unusual(words) and any(map(_is_a_name, words)))
    return known >= (0.8 if of_places else 0.5) and known * len(labels) >= 2


def _has_the_shape_of_names(header: str, labels: Sequence[list[Words]]) -> bool:
    """For names that no list has. The less the header points to a person, the more it takes."""
    of_someone = speaks_of("manager", header) or speaks_of("someone", header)
    asides = [parts[1:] for parts in labels if len(parts) > 1]
    if len(asides) >= max(2, len(labels) / 3):
        if of_someone and _share(asides, _is_unusual) >= 0.8:
            return True
        if len(asides) > 2 and _share(asides, _is_name_shaped) >= 0.8:
            return True
    if speaks_of("place", header):
        return False
    if _follow_one_opening(labels):
        return True
    is_label = speaks_of("label", header)
    if _is_made_of("who", header):  # `Manager` and no more, so one word can be a name
        fewest = 2 if of_someone else _FEWEST_TO_TELL
        if len(labels) >= fewest and _share(labels, _is_unusual) >= 0.8:
            return True
        of_someone = True
    if of_someone and not is_label:
        return _share(labels, _is_name_shaped) >= 0.6
    if is_label and not speaks_of("team", header):  # a team may be called after its manager
        return False
    # Labels differ in length and share their words, as in Sales, Sales North and Sales South.
    words = [word for parts in labels for word in parts[0]]
    varied = len(labels) >= _FEWEST_TO_TELL and len(set(words)) >= min(0.7 * len(words), 30)
    return varied and _share(labels, _is_name_shaped) >= 0.9


def _follow_one_opening(labels: Sequence[list[Words]]) -> bool:
    """As in `Team Orla Vemt` and `Team Kesh Dorv`, or `Assistant to` and a name."""
    firsts = [parts[0] for parts in labels]
    shared = len(list(takewhile(lambda words: len(set(words)) == 1, zip(*firsts, strict=False))))
    rests = [[words[shared:]] for words in firsts]
    return shared > 0 and len(labels) > 2 and _share(rests, _is_name_shaped) >= 0.9


def _distinct(values: Iterable[Value]) -> list[str]:
    texts = sorted(str(value) for value in set(values) if value is not None)
    spread = texts[:: 1 + len(texts) // _MOST_LOOKED_AT]
    return [text[:_LONGEST_LABEL] for text in spread if not is_blank(text)]


def _parts(text: str) -> list[Words]:
    """`Sales 1 (Jane Doe)` gives (sales,) and (jane, doe)."""
    plain = without_accents(fold(text)).replace("_", " ")
    parts = (_WORD.findall(part) for part in _PART_BREAK.split(plain))
    worded = (tuple(word for word in words if not word.isdigit()) for words in parts)
    return [words for words in worded if words]


def _share(labels: Sequence[list[Words]], test: Callable[[Words], bool]) -> float:
    return sum(any(map(test, parts)) for parts in labels) / len(labels)


def _holds_a_full_name(words: Words) -> bool:
    given, family = _listed("given"), _listed("family")
    pairs = [*pairwise(words), *pairwise(reversed(words))]
    named = any(first in given and last in family for first, last in pairs)
    return named and _listed("landmark").isdisjoint(words)


def _is_a_name(word: str) -> bool:
    if is_unspaced(word):  # the family name comes first, with no space after it
        return len(word) <= 5 and any(word[:length] in _listed("family") for length in (1, 2, 3))
    endings = (f"*{word[-length:]}" for length in (2, 3, 4))
    return word in _listed("given") or not _listed("family").isdisjoint([word, *endings])


def _is_name_shaped(words: Words) -> bool:
    lettered = not any(character.isdigit() for word in words for character in word)
    return 2 <= len(words) <= 4 and lettered and _is_unusual(words)


def _is_unusual(words: Words) -> bool:
    """Whether none of the words is one that labels are made of, such as Sales or North."""
    pieces = [piece for word in words for piece in word.split("-")]
    return _listed("ordinary").isdisjoint(pieces) and _listed("landmark").isdisjoint(pieces)


def _is_made_of(core: str, header: str) -> bool:
    """Whether the header is a word from the list, with nothing around it but whose it is."""
    key = header_key(header.replace("#", " no "))
    return _pattern(core).fullmatch(key) is not None


@cache
def _pattern(core: str) -> re.Pattern[str]:
    around = f"(?:{'|'.join(_listed('who') | _listed('filler'))}){{0,4}}"
    return re.compile(f"{around}(?:{'|'.join(_listed(core))}){{1,2}}{around}\\d?")


@cache
def _listed(key: str) -> frozenset[str]:
    return frozenset(phrases("names", key, as_keys))
