"""A simulated workforce whose monthly hazard is known, with good and bad years."""

from datetime import date

import numpy as np
import polars as pl

from staffcast.values.horizons import add_months

TEAMS = {"Care": 0.35, "Legal": -0.4, "Ops": 0.0, "Sales": 0.5, "Support": -0.1}
SEASON = np.array([1.4, 1, 1, 0.9, 0.9, 1.3, 1.1, 1.2, 1, 0.8, 0.7, 0.7])
LAST_DAY = date(2024, 12, 31)
PAY_RISE = 1.04  # a year


class Workforce:
    """Each leaver is replaced within the month. `shocks` are added to each year's log hazard."""

    def __init__(self, size, shocks, seed):
        self._random = random = np.random.default_rng(seed)
        self.first_day = add_months(LAST_DAY, -12 * len(shocks))
        self.people = self._hired(size, self.first_day, 365 * random.exponential(6, size))
        for month in range(12 * len(shocks)):
            start = add_months(self.first_day, month)
            staff = self.employed(start)
            hazard = self._hazard(staff, start) * np.exp(shocks[month // 12])
            gone = staff["number"].to_numpy()[random.random(staff.height) < -np.expm1(-hazard)]
            days = np.datetime64(start) + random.integers(1, 29, len(gone))
            exits = self.people["exit_date"].clone().scatter(gone, pl.Series(days))
            hires = self._hired(
                len(gone), add_months(start, 1), random.integers(28, size=len(gone))
            )
            hires = hires.with_columns(pl.col("number") + self.people.height)
            self.people = pl.concat([self.people.with_columns(exits), hires])

    def employed(self, day):
        still_there = pl.col("exit_date").is_null() | (pl.col("exit_date") > day)
        return self.people.filter(pl.col("hire_date") <= day, still_there)

    def rosters(self, days=None):
        """A row for each person and day: each year's last, by default."""
        days = days or [
            date(year, 12, 31) for year in range(self.first_day.year, LAST_DAY.year + 1)
        ]
        return pl.concat(
            self.employed(day)
            .with_columns(
                day=pl.lit(day),
                employee_id=pl.format("E{}", "number"),
                pay=(pl.col("pay") * PAY_RISE ** ((day - LAST_DAY).days / 365.25)).round(),
            )
            .drop("number")
            for day in days
        )

    def true_risk(self, months, shock=0.0):
        """The chance that each person on the last roster leaves within so many months."""
        staff = self.employed(LAST_DAY)
        hazard = sum(self._hazard(staff, add_months(LAST_DAY, month)) for month in range(months))
        return -np.expm1(-hazard * np.exp(shock))

    def _hazard(self, staff, start):
        """In the month that follows the day."""
        years = (start - staff["hire_date"]).dt.total_days().to_numpy() / 365.25
        log_hazard = (
            staff["team"].replace_strict(TEAMS).to_numpy()
            + 0.6 * (staff["overtime"] == "yes").to_numpy()
            - 2 * np.log(staff["pay"].to_numpy() / 50_000)
            + np.exp(-years / 1.5)
        )
        return 0.07 / 12 * SEASON[start.month % 12] * np.exp(log_hazard)

    def _hired(self, count, day, days_before):
        random = self._random
        return pl.DataFrame(
            {
                "number": np.arange(count),
                "hire_date": np.datetime64(day) - days_before.astype(int),
                "exit_date": pl.Series([None] * count, dtype=pl.Date),
                "team": pl.Series(random.choice(list(TEAMS), count), dtype=pl.String),
                "overtime": pl.Series(random.choice(["no", "no", "yes"], count), dtype=pl.String),
                "pay": random.lognormal(np.log(50_000), 0.25, count),
            }
        )
