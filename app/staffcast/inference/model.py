"""A verified model, ready to score encoded inputs."""

from collections.abc import Callable, Sequence
from copy import copy
from datetime import date
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from staffcast.bundle.folder import Bundle
from staffcast.bundle.manifest import BANDS
from staffcast.errors import StaffcastError
from staffcast.inference.horizons import check_horizon, cutoffs_within, horizon_warnings, within
from staffcast.inference.session import Session
from staffcast.intake.doors import Intake
from staffcast.schema.encoder import Encoder, Matrix
from staffcast.schema.records import Record
from staffcast.tasks import Device
from staffcast.values.wording import count_of

Prediction = dict[str, Any]

# Six places keep every digit that float32 means.
DECIMALS = 6
KNOWN_ANSWER_TOLERANCE = 1e-4

_KEPT_HORIZONS = 32


class LoadedModel:
    def __init__(self, bundle: Bundle, device: Device = "auto") -> None:
        self.bundle = bundle
        self.manifest = manifest = bundle.manifest
        self.encoder = Encoder(manifest.inputs)
        self.intake = Intake(manifest, self.encoder)
        self._shortened: Callable[[int | None, date], Any] = lru_cache(_KEPT_HORIZONS)(
            self._shorten
        )
        self._look_ahead(None, None)
        try:
            self.session = Session(bundle.model, device)
        except StaffcastError:
            raise
        except Exception:  # onnxruntime's errors share no narrower base class
            raise bundle.damaged("onnxruntime cannot load model.onnx") from None
        self._check_known_answers()

    @property
    def model(self) -> dict[str, int | bool]:
        """What an answer says of the model that gave it."""
        return {"version": self.bundle.version, "demo": self.manifest.demo}

    @property
    def outcome(self) -> str:
        """What a probability is the chance of, at the horizon asked for."""
        return self.manifest.outcome.replace(self.manifest.horizon, self.horizon)

    def at_horizon(self, months: int | None, day: date) -> Self:
        """The same model, answering for the months that follow the day. None changes nothing."""
        check_horizon(self.manifest, months)
        if months in (None, self.months):
            return self
        shorter: Self = self._shortened(months, day)
        return shorter

    def probabilities(self, matrix: Matrix) -> NDArray[np.float64]:
        """(rows, inputs) encoded values to (rows,) probabilities."""
        trained = self.session.run(matrix).astype(np.float64).round(DECIMALS)
        return within(self.manifest, self.months, trained, day=self._day) if self._day else trained

    def verdicts(
        self, probabilities: NDArray[np.float64]
    ) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
        """Each probability's yes or no, and its position in BANDS."""
        is_yes = probabilities >= self.cutoffs.yes
        return is_yes, self._band_edges.searchsorted(probabilities, "right")

    def answer(self, records: Sequence[Record]) -> list[Prediction]:
        matrix = self.encoder.stack([record.row for record in records])
        probabilities = self.probabilities(matrix)
        columns = [column.tolist() for column in (probabilities, *self.verdicts(probabilities))]
        model = self.model
        answers: list[Prediction] = [
            {
                "employee_id": record.employee_id,
                "probability": probability,
                "prediction": is_yes,
                "band": BANDS[band],
                **self.stated_horizon,
                "model": model.copy(),
                "warnings": [*self.warnings, *record.warnings],
            }
            for record, probability, is_yes, band in zip(records, *columns, strict=True)
        ]
        for row, warnings in self.encoder.warnings(matrix).items():
            answers[row]["warnings"] += warnings
        return answers

    def _shorten(self, months: int, day: date) -> Self:
        shorter = copy(self)
        shorter._look_ahead(months, day)
        return shorter

    def _look_ahead(self, months: int | None, day: date | None) -> None:
        manifest = self.manifest
        self.months, self._day = months or manifest.horizon_months, day
        self.horizon = count_of(months, "month") if months else manifest.horizon
        self.stated_horizon = {"horizon": self.horizon} if manifest.task == "attrition" else {}
        self.warnings = manifest.warnings + horizon_warnings(manifest, months)
        self.cutoffs = cutoffs_within(manifest, months, day=day)
        self._band_edges = np.array([self.cutoffs.medium, self.cutoffs.high])

    def _check_known_answers(self) -> None:
        known = self.manifest.known_answers
        day = self.manifest.trained_at.date()
        matrix = self.encoder.stack([self.intake.record(each.record, day).row for each in known])
        gaps = np.abs(self.probabilities(matrix) - [each.probability for each in known])
        if not (gaps <= KNOWN_ANSWER_TOLERANCE).all():
            raise self.bundle.damaged("it does not give the answers recorded at training")
