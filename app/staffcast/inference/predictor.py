"""A verified model, ready to score. The service, `score`, Python and training all use it."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from staffcast.bundle.folder import Bundle
from staffcast.bundle.manifest import BANDS
from staffcast.errors import RecordError, StaffcastError, without_frames
from staffcast.inference.session import Session
from staffcast.schema.encoder import Encoder, Matrix
from staffcast.schema.records import Record, RecordReader
from staffcast.tasks import Device

Prediction = dict[str, Any]

# Six places keep every digit that float32 means.
DECIMALS = 6
KNOWN_ANSWER_TOLERANCE = 1e-4


class Predictor:
    def __init__(self, bundle: Bundle, device: Device = "auto") -> None:
        self.bundle = bundle
        self.manifest = manifest = bundle.manifest
        self.encoder = Encoder(manifest.inputs)
        title = f"{manifest.task.capitalize()}Record"
        self.reader = RecordReader(title, self.encoder, manifest.id_header)
        self.model = {"version": bundle.version, "demo": manifest.demo}
        self._warnings = manifest.warnings
        self._band_edges = np.array([manifest.cutoffs.medium, manifest.cutoffs.high])
        self._horizon = {"horizon": manifest.horizon} if manifest.task == "attrition" else {}
        try:
            self.session = Session(bundle.model, device)
        except StaffcastError:
            raise
        except Exception:  # onnxruntime's errors share no narrower base class
            raise bundle.damaged("onnxruntime cannot load model.onnx") from None
        self._check_known_answers()

    def predict(self, data: Any, *, as_of: date | None = None) -> Any:
        """Score one record, a list of records, or a pandas or Polars data frame.

        One record gives one prediction, or raises RecordError. A list gives a list and a frame
        gives a frame, in order, with an `error` in place of each bad row's prediction.
        `as_of` is the day on which tenure is counted: today, by default.
        """
        today = as_of.date() if isinstance(as_of, datetime) else as_of or date.today()
        if isinstance(data, Mapping):
            return self.answer([self.reader.read(_as_json(data), today)])[0]
        if hasattr(data, "columns"):
            from staffcast.inference.frames import predict_frame  # Polars is slow to import

            return predict_frame(self, data, today)
        if hasattr(data, "to_dict"):  # one row of a pandas frame
            return self.predict(data.to_dict(), as_of=today)
        records = self.read_each(map(_as_json, data), today)
        answers = iter(self.answer([record for record in records if isinstance(record, Record)]))
        return [next(answers) if isinstance(r, Record) else {"error": str(r)} for r in records]

    def read_each(self, records: Iterable[object], today: date) -> list[Record | RecordError]:
        results: list[Record | RecordError] = []
        for record in records:
            try:
                results.append(self.reader.read(record, today))
            except RecordError as error:
                results.append(without_frames(error))
        return results

    def probabilities(self, matrix: Matrix) -> NDArray[np.float64]:
        """(rows, inputs) encoded values to (rows,) probabilities."""
        return self.session.run(matrix).astype(np.float64).round(DECIMALS)

    def verdicts(
        self, probabilities: NDArray[np.float64]
    ) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
        """Each probability's yes or no, and its position in BANDS."""
        is_yes = probabilities >= self.manifest.cutoffs.yes
        return is_yes, self._band_edges.searchsorted(probabilities, "right")

    def answer(self, records: Sequence[Record]) -> list[Prediction]:
        matrix = self.encoder.stack([record.row for record in records])
        probabilities = self.probabilities(matrix)
        columns = [column.tolist() for column in (probabilities, *self.verdicts(probabilities))]
        answers: list[Prediction] = [
            {
                "employee_id": record.employee_id,
                "probability": probability,
                "prediction": is_yes,
                "band": BANDS[band],
                **self._horizon,
                "model": self.model,
                "warnings": [*self._warnings],
            }
            for record, probability, is_yes, band in zip(records, *columns, strict=True)
        ]
        for row, warnings in self.encoder.warnings(matrix).items():
            answers[row]["warnings"] += warnings
        return answers

    def _check_known_answers(self) -> None:
        known = self.manifest.known_answers
        day = self.manifest.trained_at.date()
        matrix = self.encoder.stack([self.reader.read(each.record, day).row for each in known])
        gaps = np.abs(self.probabilities(matrix) - [each.probability for each in known])
        if not (gaps <= KNOWN_ANSWER_TOLERANCE).all():
            raise self.bundle.damaged("it does not give the answers recorded at training")


def _as_json(record: object) -> object:
    """Python has values that a request cannot hold: dates, NumPy's numbers, and NaN for a blank."""
    if not isinstance(record, Mapping):
        return record
    return {
        key: value if type(value) in (int, str) else _json_value(value)
        for key, value in record.items()
    }


def _json_value(value: object) -> object:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float | date) and value != value:  # NaN, or pandas' NaT
        return None
    return value.isoformat() if isinstance(value, date) else value
