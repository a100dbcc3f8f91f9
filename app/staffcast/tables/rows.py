"""Delimited text as rows of cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from io import StringIO
from itertools import islice
from typing import TextIO

from staffcast.errors import InputError, TooLargeError
from staffcast.tables.layout import OPENING_ROWS, find_header_row, is_label

_SEPARATORS = "\t;|,"  # the first wins a tie, as cells hold commas far more often than tabs
_DECLARED = re.compile(r'"?sep=([^\w"\n ])"?[\t;|,]*\n', re.IGNORECASE)
_SAMPLE_CHARACTERS = 2**17
_LONGEST_ROW = 1_000_000
_TOO_LONG = f"A row has more than {_LONGEST_ROW:,} characters. Look for a stray quote."

# The csv module's own limit, which is for the whole process, would refuse a cell of 131,073.
csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_ROW))


def find_separator(text: TextIO) -> str:
    """The separator. The text is left at its start, or just past a line such as `sep=;`."""
    sample = text.read(_SAMPLE_CHARACTERS)
    text.seek(0)
    if declared := _DECLARED.match(sample):
        text.readline()
        return declared[1]
    return max(_SEPARATORS, key=partial(_fit, sample))


def _fit(sample: str, separator: str) -> int:
    """How well a separator explains a text: clean headers, over many rows of one width."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(islice(csv.reader(StringIO(sample), delimiter=separator), OPENING_ROWS))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths or not any(cell.strip() for row in rows for cell in row):
        return int(separator == ",")
    header = rows[find_header_row(rows)]
    clean = [cell for cell in header if is_label(cell) and not set(cell) & set(_SEPARATORS)]
    return (1 + len(clean)) * max(widths.values())


def read_lines(text: TextIO) -> Iterator[str]:
    while line := text.readline(_LONGEST_ROW + 1):
        if len(line) > _LONGEST_ROW:
            raise TooLargeError(_TOO_LONG)
        yield line


def split_rows(lines: Iterable[str], separator: str, first: int) -> Iterator[list[str]]:
    """Each row's cells. A stray quote is forgiven unless it could swallow the rows after it."""
    taken: list[str] = []

    def watched() -> Iterator[str]:
        length = 0
        for line in lines:
            length = len(line) + (length if taken else 0)
            if length > _LONGEST_ROW:
                raise TooLargeError(_TOO_LONG)
            taken.append(line)
            yield line
        taken.append("")

    reader = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    number = first
    try:
        for row in reader(watched()):
            if len(taken) > 1:
                next(reader(taken, strict=True))
            taken.clear()
            yield row
            number += 1
    except csv.Error:
        raise InputError(f"Row {number} has a quote that never closes.") from None
