from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field

from staffcast.bundle.advice import Advice
from staffcast.bundle.back_test import PastForecast
from staffcast.bundle.manifest import Cutoffs
from staffcast.schema import fields
from staffcast.service.http.dependencies import AnyKey, Model
from staffcast.tasks import Recipe, Task
from staffcast.values.words import Value

router = APIRouter(tags=["Models"])


class DerivedInputCard(BaseModel):
    name: str = Field(description="Its key in a record.")
    header: str
    meaning: str
    tables: list[str] = Field(description="The history tables that it is derived from.")


class NeededTable(BaseModel):
    name: str = Field(description="As in training. A table is recognised by its columns.")
    columns: list[str] = Field(description="Those that it must have.")


class ModelCard(BaseModel):
    warnings: list[str]
    advice: Advice | None = Field(description="Null for a version trained by Staffcast 0.1.")
    verdict: str
    has_skill: bool = Field(description="False where the model did no better than chance.")
    task: Task
    version: int
    digest: str = Field(description="Tells this model from another with its version number.")
    demo: bool
    outcome: str = Field(description="What a probability is the chance of.")
    horizon: str | None
    horizon_months: int | None = Field(description="The most that `?horizon=` may ask for.")
    recipe: Recipe
    trained_at: datetime
    training_rows: int
    test_rows: int
    provider: str = Field(description="The onnxruntime provider that this model really runs on.")
    gpu_from_rows: int | None = Field(description="Fewer rows than this run on the CPU.")
    inputs: tuple[fields.Field, ...]
    derived_inputs: list[DerivedInputCard] = Field(
        description="A record must hold these too: `staffcast inputs` works them out."
    )
    history_tables: list[NeededTable] = Field(description="To send with an uploaded file.")
    id_header: str | None
    cutoffs: Cutoffs
    metrics: dict[str, float] = Field(description="Measured on held-out rows.")
    intervals: dict[str, tuple[float, float]]
    baselines: dict[str, dict[str, float]]
    back_test: tuple[PastForecast, ...] = Field(
        description="Forecasts for past dates beside what happened. Empty without dates."
    )
    example: dict[str, Value] = Field(description="A valid, invented record.")


@router.get("/models/{task}")
async def describe_model(caller: AnyKey, predictor: Model) -> ModelCard:
    """What the model takes, and how well it did."""
    manifest = predictor.manifest
    names = {field.header: field.name for field in manifest.inputs}
    needed = manifest.history.columns_needed()
    return ModelCard(
        **dict(manifest),
        **dict(manifest.evaluation),
        derived_inputs=[
            DerivedInputCard(name=names[each.header], tables=each.tables, **dict(each))
            for each in manifest.history.inputs
        ],
        history_tables=[
            NeededTable(name=t.name, columns=list(dict.fromkeys(t.dating + needed[t.name])))
            for t in manifest.history.tables
            if t.name in needed
        ],
        warnings=manifest.warnings,
        version=predictor.bundle.version,
        horizon=manifest.horizon if manifest.task == "attrition" else None,
        digest=predictor.bundle.digest,
        provider=predictor.session.provider,
        gpu_from_rows=predictor.session.gpu_from_rows,
        example=manifest.example,
    )
