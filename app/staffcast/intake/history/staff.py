"""Who was employed when: what history is read against."""

from collections.abc import Callable
from functools import cache

import numpy as np
import polars as pl

from staffcast.intake.history.timeline import as_of, position
from staffcast.values.horizons import add_months

# Systems date a joiner's first rows a little before the hire. Older ones are of an earlier job.
_JOINING = pl.duration(days=32)
# A spreadsheet turns 007 into 7 or 7.0, and may do so in one table and not the next.
_LOOSE_ID = pl.col("id").str.to_lowercase().str.replace(r"^0*([0-9]+)(?:\.0+)?$", "$1")


class Staff:
    def __init__(self, cases: pl.DataFrame, jobs: pl.DataFrame) -> None:
        """Inputs are derived for `cases`: an `id`, a `day`, and whether they are `employed` then.

        `jobs` has everyone's `id`, the days they were `hired` and `exited`, and if they `resigned`.
        """
        ids = pl.concat([cases["id"], jobs["id"]]).drop_nulls().unique().sort()
        self._people = ids.to_frame().with_row_index("owner").with_columns(key=_LOOSE_ID)

        jobs = jobs.with_columns(owner=self.owners(jobs["id"])).drop_nulls("owner")
        # An exit before the row's own hire is of an earlier job, about which nothing is known.
        is_earlier = (pl.col("exited") < pl.col("hired")).fill_null(False)
        jobs = jobs.with_columns(pl.when(~is_earlier).then("exited"))
        hires = jobs.select("owner", day="hired").drop_nulls().unique()
        exits = jobs.group_by("owner", day="exited").agg(pl.any("resigned")).drop_nulls()
        # A job that ends as the next begins is a move, and neither an exit nor a hire.
        moves = pl.concat(
            [
                exits.select("owner", pl.col("day") + pl.duration(days=gap), left="day")
                for gap in (0, 1)
            ]
        ).join(hires, on=["owner", "day"], how="semi")
        self.exits = exits.join(
            moves, left_on=["owner", "day"], right_on=["owner", "left"], how="anti"
        )
        self.hires = hires.join(moves, on=["owner", "day"], how="anti").sort(position())

        owners = self.owners(cases["id"])
        hired = as_of(self.hires, owners, cases["day"])["day"]
        self.cases = cases.select(
            "day",
            owner=owners,
            hired=hired,
            joining=pl.lit(hired) - _JOINING,
            employed="employed",
            # Someone on two rows is one colleague.
            counted=pl.col("employed") & pl.struct(owners, "day", "employed").is_first_distinct(),
        )
        self.months_before: Callable[[int], pl.Series] = cache(self._months_before)

    def owners(self, ids: pl.Series) -> pl.Series:
        """The number that stands for each id's person, or null for a stranger."""
        given = ids.alias("id").to_frame().with_columns(key=_LOOSE_ID)
        unmistakable = self._people.filter(pl.col("key").is_unique())
        exact, loose = (
            given.join(people, on=column, how="left", maintain_order="left")["owner"]
            for people, column in ((self._people, "id"), (unmistakable, "key"))
        )
        return exact.fill_null(loose)

    def months_since(self, days: pl.Series) -> pl.Series:
        """Whole months up to each case's day, from the later of the given day and the hire."""
        since = self.cases.select(pl.max_horizontal("hired", days.alias("since"))).to_series()
        start, end = since.fill_null(self.cases["day"]).to_numpy(), self.cases["day"].to_numpy()
        months = (end.astype("datetime64[M]") - start.astype("datetime64[M]")).astype(np.int64)
        whole = np.where(add_months(start, months) > end, months - 1, months)
        return pl.Series(whole).set(since.is_null(), None)

    def _months_before(self, months: int) -> pl.Series:
        return pl.Series("day", add_months(self.cases["day"].to_numpy(), -months))
