"""Frames in order of owner and day, and what they held as of a day.

An owner is a person or a team, as a whole number.
"""

import polars as pl

_DAYS_PER_OWNER = 2**23  # more than lie between the first and the last date there is

NEW_OWNER = (pl.col("owner") != pl.col("owner").shift()).fill_null(True)


def position(day: str = "day") -> pl.Expr:
    """One number that orders by owner and day. Sorts and joins on it need no grouping."""
    return pl.col("owner").cast(pl.Int64) * _DAYS_PER_OWNER + pl.col(day).cast(pl.Int64)


def last_of_each_day(timeline: pl.DataFrame) -> pl.DataFrame:
    return timeline.filter((position() != position().shift(-1)).fill_null(True))


def as_of(timeline: pl.DataFrame, owners: pl.Series, days: pl.Series) -> pl.DataFrame:
    """Each owner's last row on or before the day beside them, or else a row of nulls."""
    asked = pl.DataFrame({"owner": owners, "day": days}).with_row_index("asked")
    asked = asked.select("asked", "owner", position=position()).drop_nulls().sort("position")
    rows = timeline.select(position=position(), holder="owner").with_row_index("row")
    found = asked.join_asof(rows, on="position").filter(pl.col("owner") == pl.col("holder"))
    places = pl.repeat(None, len(owners), dtype=pl.UInt32, eager=True)
    return timeline.select(pl.all().gather(places.scatter(found["asked"], found["row"])))
