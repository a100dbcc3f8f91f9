"""The shapes of predictions, for the OpenAPI page."""

from typing import Any

from pydantic import BaseModel, Field

from staffcast.bundle.manifest import Band
from staffcast.service.http.problems import FieldProblem
from staffcast.values.words import Value


class ModelStamp(BaseModel):
    version: int
    demo: bool = Field(description="True for a model trained on synthetic data.")


class EarlierRuling(BaseModel):
    prediction_id: str = Field(description="The overridden decision, which has the reason.")
    time: str
    prediction: bool | None
    band: Band | None


class Prediction(BaseModel):
    prediction_id: str = Field(description="Finds this answer again at /decisions/{id}.")
    employee_id: str | int | None
    probability: float = Field(ge=0, le=1)
    prediction: bool = Field(description="Whether the probability reaches the model's threshold.")
    band: Band
    horizon: str | None = Field(
        None, description='Attrition only: such as "12 months", or "none" for an undated model.'
    )
    model: ModelStamp
    warnings: list[str]
    override: EarlierRuling | None = Field(
        None, description="A reviewer's latest ruling on this person, if there is one."
    )


class RowResult(BaseModel):
    row: int = Field(description="As a spreadsheet counts the file's rows, or from 1 in a list.")
    employee_id: str | int | None
    kept: dict[str, Value] | None = Field(None, description="Only with `?keep=COLUMN`.")


class BatchPrediction(Prediction, RowResult):
    reasons: list[dict[str, Any]] | None = Field(None, description="Only with `?reasons=N`.")


class SkippedRow(RowResult):
    skipped: str = Field(description="Why this row is not that of someone employed on the day.")


class BadRow(RowResult):
    error: str
    errors: list[FieldProblem]


class BatchResults(BaseModel):
    results: list[BatchPrediction | SkippedRow | BadRow] = Field(description="One a row, in order.")
