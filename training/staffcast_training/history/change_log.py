"""Telling a log of changes, given as the main table, from snapshots of the workforce."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from staffcast.errors import InputError
from staffcast_training.columns.calendar import is_date
from staffcast_training.columns.column import Codes, Column
from staffcast_training.columns.options import DataOptions

_ROWS_A_PERSON = 1.5


def refuse_change_log(columns: Mapping[str, Column], people: Codes, options: DataOptions) -> None:
    """In a log people have several dates, and few of them share any one."""
    count = len(np.unique(people))
    if len(people) < _ROWS_A_PERSON * count:
        return
    free = [header for header in columns if header not in options.roles]
    shared = []
    for header in [options.snapshot_date] if options.snapshot_date else free:
        if is_date(columns[header]):
            rows = pl.DataFrame({"person": people, "day": columns[header].value_codes}).unique()
            if rows.height >= _ROWS_A_PERSON * count:
                sharing = rows.select(pl.len().over("day").median()).item()
                shared.append(sharing > count / 25)
    if shared and not any(shared):
        raise InputError(
            f"This table is a log of changes: its {len(people):,} rows date the changes of "
            f"{count:,} people, and do not list the workforce on set days. Give a roster, with one "
            "row a person and --hired COL --exited COL, and add this table with --history FILE."
        )
