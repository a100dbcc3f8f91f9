"""Why a record scores as it does: every input's effect, or the few that answer the question."""

from collections.abc import Callable
from datetime import date
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from staffcast.analysis.explain.effects import EFFECT_DECIMALS, Effects
from staffcast.analysis.explain.wording import NEGLIGIBLE, Wording, association, on_day, plain_value
from staffcast.bundle.manifest import BANDS
from staffcast.inference.model import LoadedModel
from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Rating
from staffcast.schema.records import Record
from staffcast.values.odds import Floats
from staffcast.values.words import Value

Factor = dict[str, Any]


class Explainer:
    """Build one for each predictor and keep it. Safe to share between threads."""

    def __init__(self, predictor: LoadedModel) -> None:
        manifest = predictor.manifest
        self._predictor = predictor
        self._task, self._fields = manifest.task, manifest.inputs
        self._effects = Effects(predictor)
        self._wording = Wording(manifest)
        self.baseline = self._effects.baseline

    def effects(self, matrix: Matrix) -> Floats:
        """(rows, inputs). A row's effects add up to its probability minus the baseline."""
        return self._effects.of(matrix, self._predictor.probabilities(matrix))

    def explain(self, record: Record, day: date | None = None) -> dict[str, Any]:
        """The record's prediction, with the baseline and every input's effect, largest first.

        `day` is the one that the record was read on, today by default. Pay is told as of then.
        """
        row = self._predictor.encoder.stack([record.row])
        values, effects = row[0].tolist(), self.effects(row)[0].tolist()
        factors = list(map(self._factor_maker(day), range(len(values)), values, effects))
        factors.sort(key=lambda factor: -abs(factor["effect"]))
        explanation = {
            **self._predictor.answer([record])[0],
            "baseline": self.baseline,
            "factors": [{**factor, "value": record.inputs[factor["field"]]} for factor in factors],
        }
        if self._task == "performance":
            explanation["groups"] = self._groups(factors)
        return explanation

    def reasons(self, matrix: Matrix, top: int, day: date | None = None) -> list[list[Factor]]:
        """Each row's strongest factors among those that take it towards its band.

        A row has fewer than `top` where fewer inputs push that way. `day` is as for `explain`.
        """
        probabilities = self._predictor.probabilities(matrix)
        effects = self._effects.of(matrix, probabilities)
        pushes = effects * self._directions(probabilities)[:, np.newaxis]
        strongest = np.argsort(-pushes, axis=1, kind="stable")[:, :top]
        rows, ranks = np.nonzero(np.take_along_axis(pushes, strongest, axis=1) > NEGLIGIBLE)
        columns = strongest[rows, ranks]
        cells = columns.tolist(), matrix[rows, columns].tolist(), effects[rows, columns].tolist()
        factors = list(map(self._factor_maker(day), *cells))
        starts = np.searchsorted(rows, np.arange(len(matrix) + 1)).tolist()
        return [factors[start:end] for start, end in pairwise(starts)]

    def _directions(self, probabilities: Floats) -> Floats:
        """1 to ask what raises a score, and -1 to ask what lowers it."""
        _, bands = self._predictor.verdicts(probabilities)
        is_medium, is_high = bands == BANDS.index("medium"), bands == BANDS.index("high")
        return np.where(is_high | (is_medium & (probabilities >= self.baseline)), 1.0, -1.0)

    def _factor_maker(self, day: date | None) -> Callable[[int, float, float], Factor]:
        """Words are most of the cost, and values and sizes repeat, so each is worded once."""
        on = day or date.today()

        @cache
        def described(column: int, encoded: float) -> tuple[str, Value, str]:
            field = self._fields[column]
            value = plain_value(field, on_day(field, encoded, on))
            return field.name, value, self._wording.fact(column, encoded, on)

        @cache
        def associated(tenths_of_a_point: int) -> str:
            return association(self._task, tenths_of_a_point / 10)

        def factor(column: int, encoded: float, effect: float) -> Factor:
            name, value, fact = described(column, encoded)
            text = f"{fact} {associated(round(effect * 1000))}"
            return {"field": name, "value": value, "effect": effect, "text": text}

        return factor

    def _groups(self, factors: list[Factor]) -> list[dict[str, Any]]:
        """The effects summed by the ratings' groups. Inputs in none of them count as "other"."""
        group_of = {field.name: field.group for field in self._fields if isinstance(field, Rating)}
        sums: dict[str, float] = {}
        for factor in factors:
            group = group_of.get(factor["field"]) or "other"
            sums[group] = sums.get(group, 0) + factor["effect"]
        return [
            {"group": group, "effect": round(effect, EFFECT_DECIMALS)}
            for group, effect in sorted(sums.items(), key=lambda item: -abs(item[1]))
        ]
