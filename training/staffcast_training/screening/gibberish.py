"""Refusing text that was read in the wrong encoding, in which `Пол` would pass as an input."""

# ruff: noqa: RUF001, RUF003

import re
from collections.abc import Iterable
from functools import cache

import numpy as np

from staffcast.errors import InputError
from staffcast.intake.vocabulary import PROTECTED_KINDS
from staffcast.tasks import SMALLEST_GROUP
from staffcast.values.languages import phrases
from staffcast.values.words import FLAGS, header_key
from staffcast_training.columns.column import Column
from staffcast_training.columns.options import DataOptions

_FIX = (
    "The file seems to be in another encoding. Name it with --encoding, such as cp1250 (Central "
    "European), cp1251 (Cyrillic), cp1254 (Turkish), gbk (Chinese), cp932 (Japanese) or cp949 "
    "(Korean), or export it again as UTF-8. If the text is right as it is, pass --allow or --drop "
    "for that column."
)

# What Windows-1252 makes of the bytes above ASCII.
_ACCENTED = "À-ÖØ-öø-ÿŒœŠšŽžŸ"
_SIGN = "¡-©¬®-±³¶¸¹¼-¿×÷ƒ†‡ˆ‰˜"
_LATER_BYTE = "\x80-¿€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ"  # of a character in UTF-8

_ORDINARY = re.compile(
    r"(?<!\S)[¿¡]+"  # ¿Área?
    r"|(?<![a-z])[cdk]?m³"
    r"|(?:(?<=[A-Z][A-Z])[ÃÄÅÉ]|(?<=[a-z])[á-í])[\xa0”“’…»™®¹³]+(?![\w•])"  # «MANHÃ», Nestlé®
    r"|(?i:\b[þð][áéíóúýæö][þð]\b)"  # Icelandic
)
_GIBBERISH = re.compile(
    "[\x80-\x9f]|\ufffd.?\ufffd"  # bytes that stood for nothing
    rf"|\b[{_ACCENTED}]{{3,}}\b|[{_ACCENTED}]{{5}}|^[ìÌðÐ]$"  # another alphabet: Ïîë
    rf"|[A-Za-z{_ACCENTED}][³¹¿¯¾¼¥±¶¡¦¬¨¸‚„][a-z{_ACCENTED}]"  # P³eæ
    r"|[a-z][¿ŸŽƒÃ]|[A-Z][ŸŽ][a-z]|¶[a-z]"
    rf"|(?=.?.?[{_SIGN}])(?=.?.?[{_ACCENTED}ªº])[{_SIGN}{_ACCENTED}ªº°²µ´·«»]{{3}}"  # GBK: ÐÔ±ð
    rf"|[ƒ‰ˆ˜][A-Za-z{_ACCENTED}]|[A-Za-z{_ACCENTED}]‹"  # Shift-JIS: ‰c‹Æ
    rf"|[ÂÃÄÅ][{_LATER_BYTE}]|â€|(?:[Î-Û][{_LATER_BYTE}]){{2}}"  # UTF-8 read twice: Ã©
    rf"|[á-èê-í][{_LATER_BYTE}]{{2}}|(?:[à-í][{_LATER_BYTE}]{{2}}){{2}}"
    "|(?:[РС][°-»Ѐ-Џѐ-џ‚-™]){3}"  # UTF-8 read as Cyrillic: РџРѕР»
)
_OTHER_ENCODINGS = (
    *("cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1257"),
    *("cp850", "cp852", "mac_roman"),
    *("gbk", "big5", "cp932", "euc_jp", "cp949"),
)
_WORD_BREAK = re.compile(r"[\s(),./_-]+")


def refuse_gibberish_headers(headers: Iterable[str], options: DataOptions) -> None:
    settled = {header_key(name) for name in (*options.allow, *options.drop)}
    for header in headers:
        if (is_gibberish(header) or "\ufffd" in header) and header_key(header) not in settled:
            raise InputError(f"The header {header!r} comes out as gibberish. {_FIX}")


def refuse_gibberish_labels(columns: Iterable[Column]) -> None:
    """Only labels that are common enough to be learnt count. The message repeats none."""
    for column in columns:
        accented = column.texts.str.len_bytes() > column.texts.str.len_chars()
        common = np.flatnonzero(accented.to_numpy() & (column.counts >= SMALLEST_GROUP))
        for code, text in zip(common, column.texts.gather(common), strict=True):
            if is_gibberish(text):
                row = column.row_numbers[column.codes == code].min()
                where = f"Column {column.header}, row {row}"
                raise InputError(f"{where}: the text comes out as gibberish. {_FIX}")


def is_gibberish(text: str) -> bool:
    if text.isascii():
        return "\x1b$" in text  # as ISO-2022 changes its alphabet
    if _GIBBERISH.search(_ORDINARY.sub(" ", text)):
        return True
    return any(map(_is_a_misread_word, _WORD_BREAK.split(text)))


def _is_a_misread_word(word: str) -> bool:
    """`Yaþ` looks like any word. It shows as Turkish `Yaş` because the vocabulary has that."""
    if word.isascii() or len(word) < 2 or word.lower() in _foreign_words():
        return False
    raw = word.encode("cp1252", "replace")
    readings = (raw.decode(encoding, "replace").lower() for encoding in _OTHER_ENCODINGS)
    return not _foreign_words().isdisjoint(readings)


@cache
def _foreign_words() -> frozenset[str]:
    """The vocabulary's words that are not plain ASCII."""
    listed = [phrase for kind in PROTECTED_KINDS for phrase in phrases("protected", kind)]
    listed += [*phrases("protected-values", "sex"), *phrases("names", "ordinary")]
    listed += [*phrases("topics", "team"), *phrases("topics", "pay"), *FLAGS]
    words = {word for phrase in listed for word in phrase.strip("*=").lower().split()}
    return frozenset(word for word in words if not word.isascii())
