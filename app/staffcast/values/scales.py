"""Worded rating scales, such as "strongly disagree" to "strongly agree"."""

import re
from functools import cache, lru_cache

from staffcast.values.languages import expand, lists, phrases
from staffcast.values.words import Value, fold

# From the lowest level to the highest, each with its wordings.
WordedScale = tuple[tuple[str, ...], ...]

_PAPERS = "paper"
# Survey tools write `4 - Agree` and `Agree (4)`.
_NUMBERED = re.compile(r"\(?(\d{1,2}) ?[-.:=()] ?([^\W\d].*?)\)?|([^\d(]+?) ?\((\d{1,2})\)")


def word_and_number(value: Value) -> tuple[str, int | None]:
    """The words of a rating as scales spell them, and any number that stands beside them."""
    text, number = fold(value), None
    if match := _NUMBERED.fullmatch(text):
        text, number = match[2] or match[3], int(match[1] or match[4])
    return " ".join(re.sub("[-_]", " ", text).split()), number


@lru_cache(maxsize=256)
def levels_of(scale: WordedScale) -> dict[str, float]:
    """Each wording's level, with the scale stretched onto 1 to 5."""
    steps = len(scale) - 1
    return {
        word_and_number(word)[0]: 1 + 4 * place / steps
        for place, wordings in enumerate(scale)
        for word in wordings
    }


@cache
def usual_scales() -> dict[str, WordedScale]:
    return {
        name: tuple(tuple(expand(level)) for level in listed[0].split(","))
        for (section, name), listed in lists().items()
        if section == "scales"
    }


@cache
def plain_levels() -> dict[str, float]:
    """The paper's words, and those that have the same level on every usual scale of five."""
    found: dict[str, set[float]] = {}
    for scale in usual_scales().values():
        if len(scale) == 5:
            for word, level in levels_of(scale).items():
                found.setdefault(word, set()).add(level)
    agreed = {word: levels.pop() for word, levels in found.items() if len(levels) == 1}
    return agreed | levels_of(usual_scales()[_PAPERS])


@cache
def unrated_words() -> frozenset[str]:
    """What a rater picks in place of a level, such as "not observed"."""
    return frozenset(word_and_number(phrase)[0] for phrase in phrases("ratings", "unrated"))
