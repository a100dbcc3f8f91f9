"""Telling what a header speaks of, whatever its language, case and spacing."""

import re

from staffcast.values.words import snake_case, without_accents

# What a short word may be glued to in a header without spaces, such as EMPSTATUSID.
_GLUE = (
    "(?:employee|employment|emp|ee|worker|staff|person|candidate|applicant|manager|current|is|has|"
    "at|of|in|the|hire|desc|description|id|code|flag|key|name|type|status|reason|group|band|range|"
    "bracket|category|date|years|company|role|total|first|last|full|dept|number|no){0,3}"
)


class Vocabulary:
    """`words` must stand alone, `stems` may stand anywhere, and any of `unless` vetoes both.

    So the word "age" is found in AgeBand and AGEBAND, but not in "average" or "manager".
    """

    def __init__(self, words: str = "", stems: str = "", unless: str = "") -> None:
        self._word = re.compile(f"{_GLUE}(?:{'|'.join(words.split()) or '(?!)'}){_GLUE}\\d*")
        self._stems, self._unless = stems.split(), unless.split()

    def found_in(self, header: str) -> bool:
        words = without_accents(snake_case(header)).split("_")
        if _has_stem(words, self._unless):
            return False
        return _has_stem(words, self._stems) or any(map(self._word.fullmatch, words))


def _has_stem(words: list[str], stems: list[str]) -> bool:
    """Inside a word, or running over several from a word's start."""
    tails = ["".join(words[start:]) for start in range(len(words))]
    inside = any(stem in word for stem in stems for word in words)
    return inside or any(tail.startswith(tuple(stems)) for tail in tails)
