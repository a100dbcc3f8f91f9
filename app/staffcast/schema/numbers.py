"""Numbers as spreadsheets write them: `1.234,5`, `$92,368 `, `200000 USD`, `11 %`, `(5)`."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Literal, NamedTuple

from staffcast.schema.words import UnreadableError

DecimalMark = Literal[".", ","]

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₽₩₺]|USD|EUR|GBP|CHF|CAD|AUD|JPY|CNY|INR|BRL|MXN|SEK|NOK|DKK|PLN)"
_DRESSED = re.compile(
    rf"(?P<sign>[-+]?) ?{_CURRENCY}? ?(?P<inner_sign>-?)"
    rf"(?P<digits>[\d.,' ]*\d\.?)(?P<exponent>[eE][-+]?\d{{1,3}})? ?(?:(?P<percent>%)|{_CURRENCY})?"
)
_WITH_POINT = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:(?:,\d{2})*,\d{3}|[,' ]\d{3})+)(?:\.\d*)?")
_WITH_COMMA = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?")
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
    text = unicodedata.normalize("NFKC", text).strip()
    text = text.replace("\N{MINUS SIGN}", "-").replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    parts = _DRESSED.fullmatch(text) if len(text) <= _LONGEST else None
    if parts is None:
        raise UnreadableError("expected a number")
    digits, exponent = parts["digits"].strip(), parts["exponent"] or ""
    sign = "-" if "-" in (parts["sign"], parts["inner_sign"]) else ""

    def under(pattern: re.Pattern[str], mark: str) -> float | None:
        if not pattern.fullmatch(digits):
            return None
        return float(sign + re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".") + exponent)

    spelling = Spelling(under(_WITH_POINT, "."), under(_WITH_COMMA, ","), bool(parts["percent"]))
    if spelling.with_point is None and spelling.with_comma is None:
        raise UnreadableError("expected a number")
    return spelling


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
