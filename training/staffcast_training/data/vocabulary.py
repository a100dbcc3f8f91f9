"""Telling what a header speaks of, whatever its language, case and spacing."""

import re
import unicodedata

from staffcast.schema.words import snake_case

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

    def found_in(self, text: str) -> bool:
        words = words_of(text)
        joined = "".join(words)
        if any(veto in joined for veto in self._unless):
            return False
        return any(stem in joined for stem in self._stems) or any(map(self._word.fullmatch, words))


def words_of(text: str) -> list[str]:
    """In lower case and without accents."""
    letters = unicodedata.normalize("NFD", snake_case(text))
    return "".join(letter for letter in letters if not unicodedata.combining(letter)).split("_")
