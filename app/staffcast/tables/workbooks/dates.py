"""A workbook's date cells, and the harm that a spreadsheet does to foreign dates.

Opening 04/07/2016 and 04/27/2016 where the day comes first, it makes the one 4 July, and leaves
the other as text. So no date cell has a day over 12, and every text cell does.
"""

import polars as pl

_DATE_CELL = r"^(\d{4})-(\d\d)-(\d\d) (\d\d:\d\d:\d\d)$"
_DATE_TEXT = r"^\d{1,2}[-/.]\d{1,2}[-/.]\d\d"
_PART_OVER_12 = r"^(?:\d+[-/.])?(?:1[3-9]|2\d|3[01])[-/.]"
_MIDNIGHT = r"^(\d{4}-\d\d-\d\d) 00:00:00$"
# With less, chance or a habit of hiring on the 1st could explain it.
_FEWEST_CELLS, _FEWEST_DAYS, _FEWEST_TEXTS = 5, 3, 2


def with_plain_dates(frame: pl.DataFrame) -> tuple[pl.DataFrame, tuple[str, ...]]:
    """The dates as they were meant, without their midnight, and a note if any had to be mended."""
    dated = [column for column in frame if column.str.contains(_DATE_CELL).any()]
    swapped = _swapped(dated)
    frame = frame.with_columns(frame[h].str.replace(_DATE_CELL, "$1-$3-$2 $4") for h in swapped)
    frame = frame.with_columns(frame[c.name].str.replace(_MIDNIGHT, "$1") for c in dated)
    if not swapped:
        return frame, ()
    return frame, (
        f"In {', '.join(swapped)}, a spreadsheet has swapped day and month: no date cell has a "
        "day over 12, and every date left as text does. The date cells are read swapped back.",
    )


def _swapped(columns: list[pl.Series]) -> list[str]:
    """The columns that fit the pattern, if together they prove it."""
    names, days, texts = [], [], 0
    for column in columns:
        cells = column.filter(column.str.contains(_DATE_CELL))
        own_days = cells.str.slice(8, 2).cast(pl.Int8)
        own_texts = column.filter(column.str.contains(_DATE_TEXT))
        if (own_days > 12).any() or not own_texts.str.contains(_PART_OVER_12).all():
            continue
        if own_days.n_unique() >= min(_FEWEST_DAYS, len(own_days)) and (own_days > 1).any():
            names.append(column.name)
            days += own_days.to_list()
            texts += len(own_texts)
    enough = len(days) >= _FEWEST_CELLS and len(set(days)) >= _FEWEST_DAYS
    return names if enough and texts >= _FEWEST_TEXTS else []
