"""Headers and words, as people type them."""

import re
import unicodedata

from staffcast.values.languages import phrases

Value = str | int | float | bool | None

_BLANKS = frozenset({"", "na", "n/a", "#n/a", "nan", "nat", "<na>", "null", "-", "--", "?"})
_EMPTY_FIELDS = _BLANKS | {"false"}
_YES, _NO = ["1", "1.0", *phrases("values", "yes")], ["0", "0.0", *phrases("values", "no")]
FLAGS = dict.fromkeys(_YES, 1.0) | dict.fromkeys(_NO, 0.0)

# What word processors put in: curly quotes and dashes, and marks that take no space.
_TYPOGRAPHY = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2010\u2013\u2014\u2212",
    "''\"\"----",
    "\u00ad\u200b\u200e\u200f\ufeff",
)

# Accents, and the vowel points of Hebrew and Arabic, which writers may leave out.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670]")
_NO_LETTER = re.compile("[^A-Za-z0-9]+")
_STROKED = str.maketrans("łŁøØđĐ\u0131", "lLoOdDi")  # NFKD leaves these as they are
# `\w` lacks the vowel signs of Indic scripts and Thai, without which two words become one.
LETTERS = r"\w\u0900-\u0963\u0971-\u0e3a\u0e40-\u0e4e"


class UnreadableError(ValueError):
    """A value has no certain meaning. The message says what was expected, not what came."""


def fold(value: Value) -> str:
    """The spelling under which two values count as the same: `" Sales "` is `"sales"`."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = str(value)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    return " ".join(text.casefold().split())


def is_blank(value: Value) -> bool:
    return value is None or fold(value) in _BLANKS


def is_empty_field(value: Value) -> bool:
    """Blank, or the `false` that Odoo writes in any empty field."""
    return value is None or fold(value) in _EMPTY_FIELDS


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).translate(_STROKED)


def snake_case(header: str) -> str:
    """`"Self-motivation"` is `self_motivation`, and `"JobRole"` is `job_role`."""
    text = unicodedata.normalize("NFKC", header)
    text = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", text)
    return re.sub(f"(?:[^{LETTERS}]|_)+", "_", text).strip("_").lower()


def header_key(header: str) -> str:
    """The form under which headers match, whatever their case, accents and punctuation."""
    if header.isascii():
        return _NO_LETTER.sub("", header).lower()
    return without_accents(snake_case(header).replace("_", "").casefold())
