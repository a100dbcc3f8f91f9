"""What the recipe would have forecast on past dates, knowing only what was known on each."""

from datetime import date

from pydantic import BaseModel


class BandOutcome(BaseModel, frozen=True):
    band: str  # low, medium or high
    people: int
    predicted: float
    actual: int


class PastForecast(BaseModel, frozen=True):
    day: date  # the people are those employed on this day
    months: int  # the length of the window that follows it
    trained_through: date  # the last prediction date learnt from; its window had ended by `day`
    people: int
    predicted: float
    interval: tuple[int, int]  # 90%
    actual: int
    roc_auc: float | None  # None where nobody left
    bands: tuple[BandOutcome, ...]  # low first; empty where a band would hold under five people

    @property
    def held(self) -> bool:
        return self.interval[0] <= self.actual <= self.interval[1]
