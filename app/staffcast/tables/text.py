"""Bytes as text."""

from io import TextIOWrapper
from typing import BinaryIO

from charset_normalizer import from_bytes

from staffcast.errors import InputError

NOT_TEXT = (
    "The file is not a table that Staffcast reads, or mixes encodings. "
    "Save it as CSV in UTF-8, Excel, Parquet or JSON Lines."
)

# With more candidates, the few accents of a Western file get taken for another alphabet.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SAMPLE_BYTES = 2**18


def open_text(file: BinaryIO) -> TextIOWrapper:
    """The file's text, with every kind of line end read as a newline."""
    matches = from_bytes(_sample(file), cp_isolation=_ENCODINGS, threshold=100)
    if (match := matches.best()) is None:
        raise InputError(NOT_TEXT)
    file.seek(0)
    return TextIOWrapper(file, "utf_8_sig" if match.encoding == "utf_8" else match.encoding)


def _sample(file: BinaryIO) -> bytes:
    """The first stretch that is not ASCII, which alone can tell encodings apart."""
    while (block := file.read(_SAMPLE_BYTES)) and block.isascii():
        pass
    # Finishing the line keeps a UTF-8 character whole. Wider encodings are already aligned.
    return block if b"\0" in block else block + file.readline(_SAMPLE_BYTES)
