"""History that was written, or deleted, with the outcome already known."""

import numpy as np
import polars as pl

from staffcast.intake.history.staff import Staff
from staffcast.intake.history.texts import cell
from staffcast.intake.history.timeline import NEW_OWNER, position
from staffcast.schema.encoder import Matrix
from staffcast_training.columns.column import Codes, Mask

_SETTLED_IN = pl.duration(days=550)  # new hires leave sooner and have fewer rows, by right
_FEWEST_PEOPLE = 25
_CERTAIN = 0.97


def lacks_leavers(rows: pl.DataFrame, staff: Staff, left: Mask) -> bool:
    """Whether, on some day, those about to leave have no history and the others have."""
    first = rows.group_by("owner").agg(first=pl.min("day"))
    cases = staff.cases.head(len(left)).with_columns(left=left).join(first, on="owner", how="left")
    cases = cases.filter((pl.col("hired") + _SETTLED_IN <= pl.col("day")).fill_null(True))
    has_rows = (pl.col("first") <= pl.col("day")).fill_null(False)
    found = has_rows.filter("left").sum()
    due = has_rows.filter(~pl.col("left")).mean() * pl.sum("left")
    lacking = cases.group_by("day").agg(lacks=(found < 0.6 * due) & (due - found > 4 * due.sqrt()))
    return lacking["lacks"].any()


def tells_the_next_row(rows: pl.DataFrame, header: str) -> bool:
    """A flag on the current row, or the time that a row lasted, is rewritten as rows follow."""
    rows = rows.drop_nulls("owner").select("owner", "day", value=cell(header)).sort(position())
    last_day = pl.col("day") == pl.max("day").over("owner")
    lasted = pl.when(~NEW_OWNER.shift(-1)).then(-pl.col("day").diff(-1).dt.total_days())
    rows = rows.with_columns(is_last=last_day, lasted=lasted)
    is_length = pl.corr("value", "lasted").fill_nan(0) > _CERTAIN
    if rows["value"].dtype.is_numeric() and rows.select(is_length).item():
        return True
    if rows["value"].n_unique() > 3:
        rows = rows.with_columns(pl.col("value").is_null())
    # Leavers have no current row, so such a mark may be on only some of the last rows.
    followed = pl.col("day").n_unique().over("owner") > 1
    marks = rows.filter(followed).group_by("value").agg(pl.len(), pl.mean("is_last"))
    return not marks.filter(pl.col("len") >= _FEWEST_PEOPLE, pl.col("is_last") > 0.995).is_empty()


def marks_only_leavers(values: Matrix, people: Codes, has_left: Mask) -> bool:
    """Whether many people have a blank or an extreme value, and every one of them has left."""
    if has_left.mean() > 0.8:
        return False
    blank = np.isnan(values)
    groups = [blank]
    if not blank.all():
        low, high = np.quantile(values[~blank], [[0, 0.01], [1, 0.99]])
        groups += [values <= end for end in low] + [values >= end for end in high]
    return any(
        group.any()
        and has_left[group].mean() >= _CERTAIN
        and len(np.unique(people[group])) >= _FEWEST_PEOPLE
        for group in groups
    )
