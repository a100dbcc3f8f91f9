"""Headers and words, as people type them."""

import re
import unicodedata

Value = str | int | float | bool | None

_BLANKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "-", "--", "?"})
_YES = "1 1.0 true t yes y oui vrai ja j wahr waar si sí sì sim verdadero verdadeiro vero tak да 是"
_NO = "0 0.0 false f no n non faux nein falsch nee onwaar não nao falso nie нет 否"
FLAGS = dict.fromkeys(_YES.split(), 1.0) | dict.fromkeys(_NO.split(), 0.0)

_LEVEL_WORDS = (
    ("very poor", "very unconfident", "completely inexperienced"),
    ("poor", "unconfident", "inexperienced"),
    ("middle", "medium"),
    ("good", "confident", "experienced"),
    ("very good", "very confident", "well experienced"),
)
LEVELS = {word: float(level) for level, words in enumerate(_LEVEL_WORDS, 1) for word in words}


class UnreadableError(ValueError):
    """A value has no certain meaning. The message says what was expected, not what came."""


def fold(value: Value) -> str:
    """The spelling under which two values count as the same: `" Sales "` is `"sales"`."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return " ".join(unicodedata.normalize("NFKC", str(value)).casefold().split())


def is_blank(value: Value) -> bool:
    return value is None or fold(value) in _BLANKS


def is_empty_field(value: Value) -> bool:
    """Blank, or the `false` that Odoo writes in any empty field."""
    return is_blank(value) or fold(value) == "false"


def snake_case(header: str) -> str:
    """`"Self-motivation"` is `self_motivation`, and `"JobRole"` is `job_role`."""
    text = unicodedata.normalize("NFKC", header)
    text = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", text)
    return re.sub(r"[\W_]+", "_", text).strip("_").lower()


def header_key(header: str) -> str:
    """The form under which headers match, whatever their case, spacing and punctuation."""
    return snake_case(header).replace("_", "").casefold()
