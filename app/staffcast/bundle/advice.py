"""What a model is fit for, going by its test."""

from typing import Literal

from pydantic import BaseModel, Field

FitFor = Literal["individuals", "teams", "nothing"]


class Advice(BaseModel, frozen=True):
    fit_for: FitFor
    headline: str = Field(description="What to do, in a few words.")
    reason: str
    cautions: tuple[str, ...] = Field(
        description="What may have flattered the test, and the data check's other warnings."
    )
