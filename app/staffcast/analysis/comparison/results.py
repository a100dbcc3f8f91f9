"""What a comparison says."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, Field

from staffcast.analysis.comparison.differences import Difference
from staffcast.bundle.manifest import Band

Seen = Literal["yes", "no", "unknown"]


class BandMoves(BaseModel):
    day: date
    people: int
    changed: int
    counts: dict[Band, dict[Band, int]] = Field(
        description="By the first's band, then the second's."
    )


class Contest(BaseModel):
    """The versions against real outcomes. A pair holds the first's figure, then the second's."""

    day: date
    people: int
    actual: int
    predicted: tuple[float, float]
    roc_auc: Difference
    brier: Difference | None = Field(description="Null where the chances are not of one thing.")
    trained_on_these_outcomes: tuple[Seen, Seen]
    bands: BandMoves


class Comparison(BaseModel):
    task: str
    versions: tuple[int, int]
    horizon: str | None
    conclusion: str
    better: int | None = Field(description="The version that the evidence favours, if either.")
    outcomes: Contest | None
    current_staff: BandMoves | None
    notes: list[str] = Field(description="Where the outcomes came from, or why there are none.")
    warnings: list[str]
