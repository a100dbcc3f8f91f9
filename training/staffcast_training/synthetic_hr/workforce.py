"""Synthetic people in a fixed number of posts, month by month, and why they resign."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from staffcast.values.horizons import add_months

Mask = NDArray[np.bool_]
TablePart = tuple[str, pl.DataFrame]  # a table's name, and more of its rows

# Department: pay at level 1, and the log of its relative risk.
_DEPARTMENTS = {
    "Customer Support": (36_000, 0.4),
    "Engineering": (62_000, -0.1),
    "Finance": (52_000, -0.4),
    "Marketing": (48_000, 0.0),
    "Operations": (40_000, -0.2),
    "Sales": (44_000, 0.3),
}
_OFFICES = np.array(["Central", "East", "North", "Remote"])
_RESIGNATIONS = np.array(["Resigned - new job", "Resigned - personal", "Resigned - relocation"])
_OTHER_EXITS = np.array(["Dismissed", "Redundancy", "Retired"])
_TEAM_SIZE = 8
_INFLATION = 1.0025  # a month


class Workforce:
    """Each array has a value for each post. A leaver's post is filled in the next month."""

    def __init__(self, posts: int, day: date, seed: int) -> None:
        self.day, self.rng, self._posts = day, np.random.default_rng(seed), posts
        self._team = np.arange(posts) // _TEAM_SIZE
        self._department = self._team % len(_DEPARTMENTS)
        self._manager = np.arange(self._team[-1] + 1)  # by team
        self._team_exits = np.zeros(len(self._manager))  # recent ones count for more
        self._prices, self._hires = 1.0, 0
        self.vacant = np.ones(posts, np.bool_)
        self.person, self._level, self._office, self._rating = np.zeros((4, posts), np.int64)
        self._salary, self._mood, self._workload = np.zeros((3, posts))
        self._served, self._since_raise, self._since_promotion = np.zeros((3, posts))
        self._since_new_manager = np.zeros(posts)
        self.resigned = np.zeros(posts, np.bool_)  # in the last month

    def next_month(self, *, changed: bool) -> Iterator[TablePart]:
        """What is recorded. Once things have `changed`, people leave for other reasons."""
        self.day = add_months(self.day, 1)
        self._prices *= _INFLATION
        for months in self._served, self._since_raise, self._since_promotion:
            months += 1
        self._since_new_manager += 1
        self._mood = 0.97 * self._mood + self.rng.normal(0, 0.24, self._posts)
        self._workload = 0.95 * self._workload + self.rng.normal(0, 0.31, self._posts)

        joining = self.vacant
        self.resigned = ~joining & self._chance(self._hazard(changed=changed))
        self.vacant = self.resigned | (~joining & self._chance(0.002))
        self._team_exits = 0.8 * self._team_exits + np.bincount(self._team, self.resigned)
        reasons = np.where(self.resigned, self._pick(_RESIGNATIONS), self._pick(_OTHER_EXITS))
        yield self._rows("exits", self.vacant, reason=reasons)
        yield from self._hire(joining)
        yield from self._careers(~joining & ~self.vacant)
        yield from self._measurements(~joining & ~self.vacant)

    def _hazard(self, *, changed: bool) -> NDArray[np.float64]:
        """The chance of resigning in a month."""
        if changed:  # as if remote work had ended, and the best-paid were being poached
            log_risk = 1.6 * (_OFFICES[self._office] == "Remote") + 5 * self._pay_gap().clip(0, 0.2)
            return np.asarray(0.005 * np.exp(log_risk + 0.3 * self._level))
        log_risk = (
            np.array([risk for _, risk in _DEPARTMENTS.values()])[self._department]
            - 6 * self._pay_gap().clip(-0.2, 0.05)
            + 0.7 * (self._since_raise > 15)
            + 0.02 * self._since_promotion.clip(0, 48) * (self._rating >= 4)
            + 0.7 * (self._since_new_manager < 6)
            - 0.6 * self._mood
            + 0.6 * self._workload.clip(0, 2.5)
            + 0.3 * self._team_exits[self._team]
            + 0.5 * (self._served < 24)
        )
        return np.asarray(0.0022 * np.exp(log_risk)).clip(0, 0.3)

    def _hire(self, joining: Mask) -> Iterator[TablePart]:
        self.person[joining] = self._hires + 1 + np.arange(joining.sum())
        self._hires += int(joining.sum())
        self._level[joining] = 1 + self.rng.binomial(3, 0.25, self._posts)[joining]
        self._office[joining] = self.rng.integers(len(_OFFICES), size=self._posts)[joining]
        self._salary[joining] = (self._market() * self.rng.normal(1, 0.09, self._posts))[joining]
        self._mood[joining], self._workload[joining] = self.rng.normal(size=(2, joining.sum()))
        self._served[joining] = self._since_raise[joining] = self._since_promotion[joining] = 0
        self._rating[joining], self._since_new_manager[joining] = 3, 99
        days = self._days()
        yield self._job_rows(joining, "Hire", days)
        yield self._rows("pay", joining, days, reason="Hire", salary=self._salary.round(-1))

    def _careers(self, staying: Mask) -> Iterator[TablePart]:
        replaced = self.rng.random(len(self._manager)) < 0.015
        self._manager[replaced] = self._manager.max() + 1 + np.arange(replaced.sum())
        moved = staying & replaced[self._team]
        promoted = staying & ~moved & (self._level < 5) & self._chance(0.003 * self._rating)
        raised = staying & ~promoted & (self._since_raise >= 11) & self._chance(0.15)
        self._level += promoted
        rise = np.where(promoted, 1.2, self.rng.uniform(1.02, 1.07, self._posts))
        self._salary *= np.where(promoted | raised, rise, 1)
        self._since_new_manager[moved] = self._since_promotion[promoted] = 0
        self._since_raise[promoted | raised] = 0
        days = self._days()
        yield self._job_rows(moved | promoted, np.where(moved, "New manager", "Promotion"), days)
        reasons = np.where(promoted, "Promotion", "Merit")
        yield self._rows(
            "pay", promoted | raised, days, reason=reasons, salary=self._salary.round(-1)
        )

    def _measurements(self, staying: Mask) -> Iterator[TablePart]:
        noise = self.rng.normal(size=self._posts)
        if self.day.month == 11:
            reviewed = staying & (self._served >= 6)
            ratings = (1.5 + 0.55 * self._rating + 0.8 * noise).round().clip(1, 5)
            self._rating[reviewed] = ratings[reviewed]
            yield self._rows("reviews", reviewed, rating=self._rating)
        if self.day.month in (4, 10):
            scores = (6.5 + 1.3 * self._mood + 0.6 * noise).round(1).clip(0, 10)
            yield self._rows("survey", staying & self._chance(0.8), engagement=scores)
        if self.day.month % 3 == 0:
            hours = (20 + 15 * self._workload + 5 * noise).round().clip(0)
            yield self._rows("overtime", staying, overtime_hours=hours.astype(np.int64))

    def _market(self) -> NDArray[np.float64]:
        base = np.array([pay for pay, _ in _DEPARTMENTS.values()])[self._department]
        return np.asarray(base * 1.2 ** (self._level - 1) * self._prices)

    def _pay_gap(self) -> NDArray[np.float64]:
        return self._salary / self._market() - 1

    def _job_rows(self, chosen: Mask, event: Any, days: NDArray[np.datetime64]) -> TablePart:
        return self._rows(
            "jobs",
            chosen,
            days,
            event=event,
            department=np.array(list(_DEPARTMENTS))[self._department],
            level=self._level,
            office=_OFFICES[self._office],
            manager_id=self._manager[self._team] + 1,
            team=self._team + 1,
        )

    def _rows(
        self, table: str, chosen: Mask, days: NDArray[np.datetime64] | None = None, **cells: Any
    ) -> TablePart:
        columns = {"person": self.person, "day": self._days() if days is None else days, **cells}
        chosen_cells = {n: np.broadcast_to(c, self._posts)[chosen] for n, c in columns.items()}
        return table, pl.DataFrame(chosen_cells)

    def _days(self) -> NDArray[np.datetime64]:
        return np.datetime64(self.day) - self.rng.integers(28, size=self._posts)

    def _chance(self, chance: Any) -> Mask:
        return np.asarray(self.rng.random(self._posts) < chance)

    def _pick(self, labels: NDArray[np.str_]) -> NDArray[np.str_]:
        return labels[self.rng.integers(len(labels), size=self._posts)]
