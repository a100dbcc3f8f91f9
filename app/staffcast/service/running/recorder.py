"""Nothing is answered until it is in the decision log."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import repeat

from orjson import dumps

from staffcast.inference.predictor import Prediction, Predictor
from staffcast.ledger.decisions import Decision, DecisionLog, new_ids
from staffcast.schema.records import Record, id_text
from staffcast.service.telemetry.metrics import Metrics


class Recorder:
    def __init__(self, log: DecisionLog, metrics: Metrics) -> None:
        self._log = log
        self._metrics = metrics

    def record(
        self,
        predictor: Predictor,
        records: Sequence[Record],
        answers: Sequence[Prediction],
        key: str,
        route: str,
    ) -> list[bytes]:
        """Log the answers, and return each as JSON with its `prediction_id`. Blocks."""
        decisions = as_decisions(predictor, records, answers, repeat(key), route)
        self.commit(decisions)
        return [decision.answer for decision in decisions]

    def commit(self, decisions: Sequence[Decision]) -> None:
        if decisions:
            self._log.record(decisions)
        for model, count in Counter([(each.task, each.version) for each in decisions]).items():
            self._metrics.predictions(*model).inc(count)


def as_decisions(
    predictor: Predictor,
    records: Sequence[Record],
    answers: Sequence[Prediction],
    keys: Iterable[str],
    route: str,
) -> list[Decision]:
    now = time.time_ns() // 1000
    task, version, digest = (
        predictor.manifest.task,
        predictor.bundle.version,
        predictor.bundle.digest,
    )
    return [
        Decision(
            prediction_id,
            now,
            key,
            route,
            task,
            version,
            digest,
            id_text(record.employee_id),
            dumps(record.inputs),
            dumps({"prediction_id": prediction_id, **answer}),
        )
        for prediction_id, record, answer, key in zip(
            new_ids(len(records)), records, answers, keys, strict=False
        )
    ]
