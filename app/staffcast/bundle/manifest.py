"""manifest.json: everything about a model version except the model itself."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, JsonValue

from staffcast.bundle.advice import Advice
from staffcast.bundle.back_test import PastForecast
from staffcast.bundle.history import HistoryRecipe
from staffcast.bundle.reading import Reading
from staffcast.bundle.summary import TrainingSummary
from staffcast.bundle.timing import Timing
from staffcast.schema.fields import Field
from staffcast.tasks import Recipe, Task
from staffcast.values.wording import count_of
from staffcast.values.words import Value

FORMAT_VERSION = 2

# model.onnx maps float32 (rows, inputs) to float32 (rows,).
MODEL_FILE = "model.onnx"
MODEL_INPUT = "inputs"
MODEL_OUTPUT = "probability"

Band = Literal["low", "medium", "high"]
BANDS: tuple[Band, ...] = ("low", "medium", "high")

DEMO_WARNING = "This is a demo model, trained on synthetic data. It says nothing about real people."
NO_SKILL_WARNING = "This model did no better than chance on held-out rows. Do not use its scores."
UNFIT_WARNING = "This model failed its test for people and for teams. Do not use its scores."


class Cutoffs(BaseModel, frozen=True):
    """The lowest probability that counts as a yes, as medium, and as high."""

    yes: float
    medium: float
    high: float


class Evaluation(BaseModel, frozen=True):
    """Figures from rows that selection, tuning and calibration never saw."""

    has_skill: bool
    verdict: str
    test_rows: int
    metrics: dict[str, float]
    intervals: dict[str, tuple[float, float]]  # 95%, by metric
    baselines: dict[str, dict[str, float]]  # by baseline, then by metric


class KnownAnswer(BaseModel, frozen=True):
    """An invented record, and what the Keras or scikit-learn original says of it."""

    record: dict[str, Value]
    probability: float


class Manifest(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    task: Task
    recipe: Recipe
    demo: bool = False
    trained_at: datetime
    seed: int
    training_rows: int
    outcome: str  # what a probability is the chance of, in words
    horizon_months: int | None = None
    outcomes_through: date | None = None  # the last day whose outcomes training knew, if dated
    timing: Timing | None = None  # None where there is no horizon, and in format 1
    id_header: str | None = None
    exit_header: str | None = None
    reading: Reading = Reading()
    history: HistoryRecipe = HistoryRecipe()
    options: dict[str, JsonValue] | None = None  # as given to `train`, for `train --again`
    inputs: tuple[Field, ...]
    selected_columns: tuple[str, ...]  # the headers of `inputs`
    unselected_columns: tuple[str, ...] = ()  # usable, but left out by the search
    cutoffs: Cutoffs
    evaluation: Evaluation
    back_test: tuple[PastForecast, ...] = ()  # earliest first; empty without dates
    advice: Advice | None = None  # None in format 1
    summary: TrainingSummary
    holds_people: bool  # true where the bundle keeps a point per real employee
    known_answers: tuple[KnownAnswer, ...]  # the first is the published example
    libraries: dict[str, str]
    files: dict[str, str] = {}  # SHA-256 by file name

    @property
    def example(self) -> dict[str, Value]:
        return self.known_answers[0].record

    @property
    def horizon(self) -> str:
        """When the predicted exit falls. `none` where the training data had no dates."""
        months = self.horizon_months
        return "none" if months is None else count_of(months, "month")

    @property
    def warnings(self) -> list[str]:
        """What every answer from this model must say."""
        found = []
        if not self.evaluation.has_skill:
            found.append(NO_SKILL_WARNING)
        elif self.advice and self.advice.fit_for == "nothing":
            found.append(UNFIT_WARNING)
        return [*found, DEMO_WARNING] if self.demo else found
