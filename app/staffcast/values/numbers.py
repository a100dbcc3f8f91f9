"""Numbers as spreadsheets write them: `1.234,5`, `$92,368 `, `200000 USD`, `11 %`, `(5)`."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from staffcast.values.words import UnreadableError, Value, fold

DecimalMark = Literal[".", ","]

CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₽₩₺]|USD|EUR|GBP|CHF|CAD|AUD|JPY|CNY|INR|BRL|MXN|SEK|NOK|DKK|PLN)"
_DRESSED = re.compile(
    rf"(?P<sign>[-+]?) ?{CURRENCY}? ?(?P<inner_sign>-?)"
    r"(?P<digits>[\d.,' ]*\d\.?)(?P<exponent>e[-+]?\d{1,3})?(?P<last_sign>-?)"
    rf" ?(?:(?P<percent>%)|{CURRENCY})?",
    re.IGNORECASE,
)
_WITH_POINT = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:(?:,\d\d)+,\d{3}|(?:[,' ]\d{3})+))(?:\.\d*)?")
_WITH_COMMA = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?")
_PLAIN = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
_LONGEST = 64


class Spelling(NamedTuple):
    """What a text says if the decimal mark is a point, and if it is a comma."""

    with_point: float | None
    with_comma: float | None
    percent: bool

    def under(self, mark: DecimalMark | None) -> float | None:
        """The number, or None where it turns on a mark that is unknown."""
        if self.with_point is None or self.with_point == self.with_comma:
            return self.with_comma
        if self.with_comma is None or mark == ".":
            return self.with_point
        return self.with_comma if mark == "," else None


def spell_number(text: str) -> Spelling:
    text = fold(text)
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    parts = _DRESSED.fullmatch(text) if len(text) <= _LONGEST else None
    if parts is None:
        raise UnreadableError("expected a number")
    digits, exponent = parts["digits"].strip(), parts["exponent"] or ""
    sign = parts["sign"] + parts["inner_sign"] + parts["last_sign"]
    if len(sign) > 1:
        raise UnreadableError("expected a number")

    def under(pattern: re.Pattern[str], mark: str) -> float | None:
        if not pattern.fullmatch(digits):
            return None
        return float(sign + digits.translate(_PLAIN[mark]) + exponent)

    spelling = Spelling(under(_WITH_POINT, "."), under(_WITH_COMMA, ","), bool(parts["percent"]))
    if spelling.with_point is None and spelling.with_comma is None:
        raise UnreadableError("expected a number")
    return spelling


def bare_number(value: Value, mark: DecimalMark | None = None) -> float | None:
    """The number that a value certainly is, or None. A percentage is not a bare number."""
    if type(value) is int or type(value) is float:
        return value
    try:
        spelling = spell_number(str(value))
    except UnreadableError:
        return None
    return None if spelling.percent else spelling.under(mark)


def small_number(value: Value) -> float | None:
    """A bare number that is known to be under a thousand, so either mark is a decimal one."""
    return bare_number(value, "," if "," in str(value) else ".")


def decimal_mark(texts: Iterable[str]) -> DecimalMark | None:
    """The mark that a column's own values prove, if they prove just one."""
    proven: set[DecimalMark] = set()
    for text in texts:
        try:
            spelling = spell_number(text)
        except UnreadableError:
            continue
        if spelling.with_comma is None:
            proven.add(".")
        elif spelling.with_point is None:
            proven.add(",")
    return proven.pop() if len(proven) == 1 else None
