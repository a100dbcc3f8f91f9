"""Why a record scores as it does: each input's share of the gap between it and the baseline."""

from typing import Any

import numpy as np

from staffcast.analysis.explain.shapley import Shapley
from staffcast.analysis.explain.wording import plain_value, sentence
from staffcast.inference.predictor import DECIMALS, Predictor
from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Rating
from staffcast.schema.records import Record
from staffcast.tasks import Recipe, Task
from staffcast.values.odds import Floats

Factor = dict[str, Any]

# Model runs for one record. They are counted and not timed, so that every machine agrees.
BUDGETS: dict[tuple[Task, Recipe], int] = {
    ("attrition", "default"): 420,
    ("attrition", "paper"): 420,
    ("performance", "default"): 1400,
    ("performance", "paper"): 680,
}

# With two more places than a probability has, hundreds of rounded effects still add up to it.
_EFFECT_DECIMALS = DECIMALS + 2


class Explainer:
    """Build one for each predictor and keep it. Safe to share between threads."""

    def __init__(self, predictor: Predictor) -> None:
        manifest = predictor.manifest
        background = manifest.summary.background
        self._predictor = predictor
        self._task, self._fields = manifest.task, manifest.inputs
        self._shapley = Shapley(
            predictor.probabilities,
            np.array(background.points, np.float32),
            np.array(background.weights),
            BUDGETS[manifest.task, manifest.recipe],
        )
        self.baseline = round(self._shapley.baseline, _EFFECT_DECIMALS)

    def effects(self, matrix: Matrix) -> Floats:
        """(rows, inputs). A row's effects add up to its probability minus the baseline."""
        return self._shapley.effects(matrix).round(_EFFECT_DECIMALS) + 0.0  # no negative zero

    def explain(self, record: Record) -> dict[str, Any]:
        """The record's prediction, with the baseline and every input's effect, largest first."""
        row = self._predictor.encoder.stack([record.row])
        factors = self.reasons(row, len(self._fields))[0]
        explanation = {
            **self._predictor.answer([record])[0],
            "baseline": self.baseline,
            "factors": [{**factor, "value": record.inputs[factor["field"]]} for factor in factors],
        }
        if self._task == "performance":
            explanation["groups"] = self._groups(factors)
        return explanation

    def reasons(self, matrix: Matrix, top: int) -> list[list[Factor]]:
        """Each row's `top` factors, as its full explanation would list them."""
        effects = self.effects(matrix)
        largest = np.argsort(-np.abs(effects), axis=1, kind="stable")[:, :top]
        return [
            [self._factor(at, float(values[at]), float(effect[at])) for at in columns.tolist()]
            for values, effect, columns in zip(matrix, effects, largest, strict=True)
        ]

    def _factor(self, column: int, value: float, effect: float) -> Factor:
        field = self._fields[column]
        return {
            "field": field.name,
            "value": plain_value(field, value),
            "effect": effect,
            "text": sentence(self._task, field, value, effect),
        }

    def _groups(self, factors: list[Factor]) -> list[dict[str, Any]]:
        """The effects summed by the ratings' groups. Inputs in none of them count as "other"."""
        group_of = {field.name: field.group for field in self._fields if isinstance(field, Rating)}
        sums: dict[str, float] = {}
        for factor in factors:
            group = group_of.get(factor["field"]) or "other"
            sums[group] = sums.get(group, 0) + factor["effect"]
        return [
            {"group": group, "effect": round(effect, _EFFECT_DECIMALS)}
            for group, effect in sorted(sums.items(), key=lambda item: -abs(item[1]))
        ]
