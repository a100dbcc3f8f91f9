"""Finding a topic's phrases in a header. values/languages/README.md has the rules."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from staffcast.values.languages import phrases
from staffcast.values.words import LETTERS, snake_case, without_accents

_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\ud7af]")  # Thai, Japanese, Chinese and Korean
_MOST_WORDS = 6  # in one phrase
_LONGEST_WORD = 40
_LONGEST_TEXT = 400


class Topic:
    """The word `age` is found in AgeBand and AGEBAND, but not in "average" or "manager"."""

    def __init__(self, listed: Iterable[str]) -> None:
        self._alone, self._words, starts, self._parts = set(), set(), [], []
        for phrase in listed:
            if phrase.startswith("="):
                self._alone.add(phrase[1:])
            elif phrase.startswith("*") or is_unspaced(phrase):
                self._parts.append(phrase.strip("*"))
            elif phrase.endswith("*"):
                starts.append(phrase[:-1])
            else:
                self._words.add(phrase)
        self._starts = (*starts, *self._parts)

    def found_in(self, text: str) -> bool:
        forms = _forms(text[:_LONGEST_TEXT])
        return (
            not self._alone.isdisjoint(forms.whole)
            or not self._words.isdisjoint(forms.runs)
            or any(run.startswith(self._starts) for run in forms.runs)
            or any(part in forms.spaced for part in self._parts)
        )


@cache
def topic(section: str, key: str) -> Topic:
    return Topic(phrases(section, key, as_keys))


def words_of(text: str) -> list[str]:
    return snake_case(without_accents(text)).casefold().split("_")


def as_keys(listed: str) -> str:
    """A whole list spelled as `header_key` spells one header, which is far quicker."""
    return re.sub(f"[^{LETTERS},{{|}}*=]|_", "", without_accents(listed.casefold()))


def is_unspaced(word: str) -> bool:
    """Whether the word is in a script that does not set words apart."""
    return _UNSPACED.match(word) is not None


class _Forms(NamedTuple):
    spaced: str
    runs: set[str]  # each word, and each run of words written as one
    whole: set[str]


@lru_cache(maxsize=2048)
def _forms(text: str) -> _Forms:
    words = words_of(text)
    lengths = range(1, _MOST_WORDS + 1)
    runs = {"".join(words[start : start + n]) for start in range(len(words)) for n in lengths}
    return _Forms(" ".join(words), runs.union(*map(_unglued, words)), _unglued("".join(words)))


def _unglued(word: str) -> set[str]:
    """The word, and what is left without the likes of `emp` and `code`: EMPSEXCODE gives `sex`."""
    if len(word) > _LONGEST_WORD:
        return {word}
    is_glue = _glue().fullmatch
    starts = [at for at in range(len(word)) if is_glue(word[:at])]
    ends = [at for at in range(len(word) + 1) if is_glue(word[at:])]
    return {word[start:end] for start in starts for end in ends if start < end}


@cache
def _glue() -> re.Pattern[str]:
    return re.compile(f"(?:{'|'.join(phrases('topics', 'glue', as_keys))}){{0,3}}\\d*")
