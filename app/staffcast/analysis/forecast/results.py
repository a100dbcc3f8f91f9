"""What a forecast says. None of it describes one person."""

from datetime import date

from pydantic import BaseModel, Field

from staffcast.analysis.forecast.intervals import CONFIDENCE
from staffcast.intake.roster import Skipped
from staffcast.values.wording import count_of

BLANK = "(blank)"

_MOST_NAMES_IN_A_ROW = 20


class HighPerformers(BaseModel):
    rated: int = Field(description="People whose records carry the performance model's inputs.")
    at_high_risk: int = Field(description="Of those: likely to meet goals, and in the high band.")


class Total(BaseModel):
    expected: float = Field(description="The summed column, over those who are expected to leave.")
    interval: tuple[float, float]


class Figures(BaseModel):
    people: int
    expected_leavers: float
    expected_share: float
    interval: tuple[int, int] = Field(
        description="The fewest and the most leavers that are likely."
    )
    sum: Total | None = Field(None, description="Null where it could give one amount away.")
    high_performers: HighPerformers | None = None


class GroupFigures(Figures):
    group: str | None = Field(
        description="Null for people whose value is blank. Several columns' values are joined."
    )
    values: list[str | None] = Field(description="One for each column of `group_by`.")


class Withheld(Figures):
    groups: int = Field(description="How many groups these figures pool.")
    names: list[str] = Field(description="Those of the groups whose name gives nothing away.")

    @property
    def label(self) -> str:
        named = self.names[:_MOST_NAMES_IN_A_ROW]
        if not named:
            return f"Pooled: {count_of(self.groups, 'group')}"
        if others := self.groups - len(named):
            named.append(count_of(others, "other group"))
        return f"Pooled: {'; '.join(named)}"


class Forecast(BaseModel):
    overall: Figures
    group_by: str | list[str] | None = Field(description="A list where there are several columns.")
    groups: list[GroupFigures] = Field(description="The highest share first.")
    withheld: Withheld | None
    sum: str | None = Field(description="The column that is summed.")
    confidence: float = CONFIDENCE
    outcome: str
    as_of: date = Field(description="The day from which it looks ahead.")
    horizon: str
    model: dict[str, int | bool]
    columns: list[str] = Field(description="What `group_by` and `sum` may name.")
    skipped: Skipped
    warnings: list[str]

    @property
    def group_columns(self) -> list[str]:
        return [self.group_by] if isinstance(self.group_by, str) else self.group_by or []

    def rows(self) -> list[tuple[list[str], Figures]]:
        """For a table: each row's name in every group column, and its figures."""
        padding = [""] * (len(self.group_columns) - 1)
        rows: list[tuple[list[str], Figures]] = [(["Everyone", *padding], self.overall)]
        rows += [([value or BLANK for value in group.values], group) for group in self.groups]
        if self.withheld:
            rows.append(([self.withheld.label, *padding], self.withheld))
        return rows
