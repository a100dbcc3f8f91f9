"""Finding the table among what surrounds it: titles, empty rows, totals and notes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import median_high

import polars as pl

from staffcast.errors import InputError
from staffcast.tables.table import Table

Row = Sequence[str | None]

OPENING_ROWS = 200  # the header is among these
_TITLE_ROWS = 20
_FOOTER_ROWS = 10
_HEADER_SHARE = 0.7
_TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt", "totaal", "totale"}
_SUBTOTAL = rf"(?i)^(?:sub[- ]?)?(?:{'|'.join(sorted(_TOTALS))})\b"
_SENTENCE_WORDS = 5


def find_header_row(rows: Sequence[Row]) -> int:
    """The first row that is about as full as the table, which a title is not."""
    cells = [_filled(row) for row in rows]
    if not any(cells):
        raise InputError("The file is empty. It needs a header row, and a row per employee.")
    typical = median_high(len(row) for row in cells if row)
    # Data can be mostly blank, so a row of nothing but words also shows the table's width.
    worded = [len(row) for row in cells[:_TITLE_ROWS] if all(map(is_label, row))]
    width = max([typical, *worded])
    return next(at for at, row in enumerate(cells) if len(row) > _HEADER_SHARE * width)


def is_label(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def column_names(header: Row) -> list[str]:
    """Every copy of a repeated header is numbered, so that none is taken for the only one."""
    names = [" ".join((cell or "").split()) or unnamed(at) for at, cell in enumerate(header)]
    while len(counts := Counter(names)) < len(names):
        seen: Counter[str] = Counter()
        for at, name in enumerate(names):
            seen[name] += 1
            names[at] = f"{name} ({seen[name]})" if counts[name] > 1 else name
    return names


def unnamed(position: int) -> str:
    return f"column {position + 1}"


def body(pieces: Iterator[Table], header: Row) -> Iterator[Table]:
    """The employees' rows among those under a header. There is always one piece or more."""
    held = _without_fillers(next(pieces), header)
    for piece in pieces:
        piece = _without_fillers(piece, header)
        if piece.frame.height:
            yield held
            held = piece
    yield _without_footer(held)


def _without_fillers(piece: Table, header: Row) -> Table:
    """Drop empty rows, ruled lines, subtotals, and the header where joined exports repeat it."""
    frame = piece.frame
    labels = [(cell or "").strip() for cell in header]
    # Such a row gives itself away in any one column, so the rest are rarely looked at.
    probe = min(range(frame.width), key=lambda at: frame.to_series(at).null_count())
    cells = [pl.nth(at).fill_null("") for at in range(frame.width)]
    ruled = [cell.str.contains(r"^(?:[-=_]{3,})?$") for cell in cells]
    repeated = [cell == label for cell, label in zip(cells, labels, strict=True)]
    summed = cells[0].str.contains(_SUBTOTAL)
    if not frame.select((ruled[probe] | repeated[probe] | summed).any()).item():
        return piece
    # Only its blanks tell a subtotal from someone who works in Total Rewards.
    subtotal = summed & (2 * pl.sum_horizontal(ruled) > frame.width)
    filler = pl.all_horizontal(ruled) | pl.all_horizontal(repeated) | subtotal
    return piece.filter(~frame.select(filler).to_series())


def _without_footer(piece: Table) -> Table:
    """Drop a closing total, and notes that stand apart under the last row."""
    rows, numbers = piece.frame.tail(_FOOTER_ROWS).rows(), piece.row_numbers.tail(_FOOTER_ROWS)
    start = len(rows)
    for at in range(len(rows) - 1, 0, -1):
        cells = _filled(rows[at])
        total = cells[0].casefold().rstrip(": ") in _TOTALS and not any(map(is_label, cells[1:]))
        note = len(cells) == 1 and " " in cells[0] and piece.frame.width > 2
        if not (total or note):
            break
        apart = numbers[at] in piece.faults or numbers[at] > numbers[at - 1] + 1
        if total or apart or len(cells[0].split()) >= _SENTENCE_WORDS:
            start = at
    return piece if start == len(rows) else piece.filter(piece.row_numbers < numbers[start])


def _filled(row: Row) -> list[str]:
    return [cell for cell in row if cell and not cell.isspace()]
