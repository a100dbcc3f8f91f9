"""A file name for each group, which every common file system takes and tells apart."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from staffcast.analysis.forecast.results import BLANK
from staffcast.values.wording import printable

_FORBIDDEN = re.compile(r'[<>:"/\\|?*]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³]|conin\$|conout\$) *(\.|$)", re.I)
_LONGEST = 120  # bytes, which leaves room for the folder within Windows' limit on a path


def workbook_names(values: Sequence[str | None]) -> list[str]:
    """`values` are distinct, and None is a blank.

    Where several would share a name, each gets a code from its own value. With numbers in their
    place, one group's name would pass to another from month to month.
    """
    stems = [BLANK if value is None else _safe(value) for value in values]
    takers = Counter(map(file_key, stems))
    return [
        f"{stem}.xlsx" if takers[file_key(stem)] == 1 else f"{stem} {_code(value)}.xlsx"
        for value, stem in zip(values, stems, strict=True)
    ]


def file_key(name: str) -> str:
    """Equal for names that Windows or macOS takes for one file."""
    return unicodedata.normalize("NFKC", name.upper().casefold())


def _safe(value: str) -> str:
    stem = unicodedata.normalize("NFC", " ".join(_FORBIDDEN.sub("-", printable(value)).split()))
    # At the start, these hide a file, or make it look like an option or a spreadsheet's lock.
    stem = stem.lstrip(". -~").encode()[:_LONGEST].decode(errors="ignore").rstrip(". ")
    return f"_{stem}" if not stem or _DEVICE.match(stem) else stem


def _code(value: str | None) -> str:
    return hashlib.sha256((value or "").encode()).hexdigest()[:8]
