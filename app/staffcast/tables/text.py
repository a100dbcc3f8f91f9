"""Bytes as text."""

from io import TextIOWrapper
from typing import BinaryIO

from charset_normalizer import from_bytes

from staffcast.errors import Choice, InputError

_OPTION = "--encoding (in a request, ?encoding=)"
UNDECODABLE = (
    f"The file's text cannot be decoded. Name its encoding with {_OPTION}, such as cp1250, "
    "cp1251, cp932 or gbk, or save it as CSV in UTF-8."
)
USUAL_ENCODINGS = Choice(
    "encoding",
    ("cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp932", "gbk", "big5", "cp949"),
)

_UNICODE = ["utf_8", "utf_16", "utf_32"]
_WESTERN = "cp1252"
_SAMPLE_BYTES = 2**18


def check_encoding(name: str) -> None:
    try:
        b"\0\0\0\0".decode(name)
    except (LookupError, ValueError):
        raise InputError(
            f"{_OPTION} takes the name of an encoding, such as utf-8, cp1250, cp932 or gbk."
        ) from None


def open_text(file: BinaryIO, encoding: str | None = None) -> TextIOWrapper:
    """The file's text, with every kind of line end read as a newline.

    Unicode shows itself, and so overrules `encoding`: a model may have been trained on an older
    export. Nothing tells the other encodings apart, so they are never guessed at.
    """
    unicode = from_bytes(_sample(file), cp_isolation=_UNICODE, threshold=100).best()
    name = unicode.encoding if unicode else encoding or _WESTERN
    file.seek(0)
    return TextIOWrapper(file, "utf_8_sig" if name == "utf_8" else name)


def _sample(file: BinaryIO) -> bytes:
    """The first stretch that is not ASCII, which alone can tell encodings apart."""
    while (block := file.read(_SAMPLE_BYTES)) and block.isascii():
        pass
    # Finishing the line keeps a UTF-8 character whole. Wider encodings are already aligned.
    return block if b"\0" in block else block + file.readline(_SAMPLE_BYTES)
