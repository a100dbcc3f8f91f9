"""Protected characteristics, known by a column's header or by its values."""

import re
import unicodedata
from functools import cache

from staffcast.intake.names import names_people
from staffcast.intake.topics import as_keys, words_of
from staffcast.intake.vocabulary import (
    PROTECTED_KINDS,
    employment_status,
    protected_kind_of,
    speaks_of,
)
from staffcast.values.languages import lists, phrases
from staffcast.values.numbers import bare_number
from staffcast.values.scales import levels_of, usual_scales, word_and_number
from staffcast.values.words import header_key
from staffcast_training.columns.column import Column

_ENOUGH = 0.6  # the rest may be "other" or "prefer not to say"
_MOST_ANSWERS = 12  # to a survey's question
_FEWEST_WORDS = 5  # in a sentence


def protected_kind(column: Column) -> str | None:
    header = column.header
    if names_people(header):  # such as a spouse's, which an audit must not list
        return None
    named = protected_kind_of(header)
    return named if named and not _asks_an_opinion(column) else _kind_by_values(column)


def unknown_script(header: str) -> str | None:
    """The name of a script in the header in which no protected characteristic is listed."""
    unknown = _scripts(header) - _known_scripts()
    return min(unknown).title() if unknown else None


def _asks_an_opinion(column: Column) -> bool:
    """Such as "I am treated fairly whatever my age", but not "Do you have a disability?"."""
    header = column.header
    if len(column.values) > _MOST_ANSWERS:
        return False
    is_sentence = len(words_of(header)) >= _FEWEST_WORDS
    is_about_the_employer = is_sentence and speaks_of("about the employer", header)
    is_scale = len(column.values) > 2 and column.share(_is_a_level) >= _ENOUGH
    if speaks_of("opinion", header):  # as does `Equal Opportunities: Disability`, over Y and N
        return is_scale or is_about_the_employer
    if speaks_of("about oneself", header):
        return False
    if column.share(lambda text: speaks_of("opinion", text)) >= 0.5:
        return True
    return is_scale and is_about_the_employer


def _is_a_level(text: str) -> bool:
    word, _ = word_and_number(text)
    worded = any(word in levels_of(scale) for scale in usual_scales().values())
    return worded or bare_number(text) is not None or speaks_of("opinion", text)


def _kind_by_values(column: Column) -> str | None:
    keys = {text: header_key(text) for text in column.sample if bare_number(text) is None}
    for kind in PROTECTED_KINDS:
        hits = {text: key for text, key in keys.items() if key in _values_of(kind)}
        if len(set(hits.values())) >= 2 and column.share(hits.get) >= _ENOUGH:
            return kind
    # Letters mean too many things for a share of them to count: H, M and L are not sexes.
    letters = set(keys.values()) - _values_of("undisclosed")
    only_letters = len(letters) == 2 and len(keys) == len(column.sample)
    if only_letters and "".join(sorted(letters)) in _values_of("sex initials"):
        return "sex"
    if _are_age_bands(column):
        return "age"
    statuses = filter(employment_status, keys)  # Maternity Leave, but not Maternity Nurse
    return "family status" if any(speaks_of("family leave", text) for text in statuses) else None


def _are_age_bands(column: Column) -> bool:
    """Bands that run from about 20 to about 60, under a header that names no other quantity."""
    if not 4 <= len(column.values) <= _MOST_ANSWERS or speaks_of("quantity", column.header):
        return False
    if column.share(re.compile(r"\d\d ?(?:-|\u2013|to) ?\d\d").fullmatch) < 0.4:
        return False
    ends = [int(end) for text in column.sample for end in re.findall(r"\d{1,9}", text)]
    return 15 <= min(ends) <= 30 and 50 <= max(ends) <= 99


@cache
def _values_of(key: str) -> frozenset[str]:
    return frozenset(phrases("protected-values", key, as_keys))


@cache
def _known_scripts() -> set[str]:
    return _scripts(
        "".join(text for kind in PROTECTED_KINDS for text in lists()["protected", kind])
    )


def _scripts(text: str) -> set[str]:
    """A letter's Unicode name begins with its script, as in GEORGIAN LETTER AN."""
    letters = set(unicodedata.normalize("NFKC", text))
    spoken = (each for each in letters if unicodedata.category(each) in ("Lu", "Ll", "Lo"))
    return {unicodedata.name(letter, "UNNAMED").split()[0] for letter in spoken}
