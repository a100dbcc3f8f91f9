"""Each input's share of the gap between a probability and the baseline."""

from collections.abc import Callable

import numpy as np

from staffcast.analysis.explain.shapley import Shapley, adding_up_to
from staffcast.inference.model import DECIMALS, LoadedModel
from staffcast.inference.session import Session
from staffcast.schema.encoder import Matrix
from staffcast.tasks import Recipe, Task
from staffcast.values.odds import Floats

# With two more places than a probability has, hundreds of rounded effects still add up to it.
EFFECT_DECIMALS = DECIMALS + 2
_LEAST_GAP = 10.0**-DECIMALS

# Model runs for one record, where the bundle has no explainer. They are counted and not timed,
# so that every machine agrees.
BUDGETS: dict[tuple[Task, Recipe], int] = {
    ("attrition", "default"): 420,
    ("attrition", "paper"): 420,
    ("performance", "default"): 1400,
    ("performance", "paper"): 680,
}


class Effects:
    """Shapley values from the bundle's explainer.onnx or, where it has none, by sampling."""

    def __init__(self, predictor: LoadedModel) -> None:
        manifest, explainer = predictor.manifest, predictor.bundle.explainer
        points = np.array(manifest.summary.background.points, np.float32)
        weights = np.array(manifest.summary.background.weights)
        self.baseline = round(float(weights @ predictor.probabilities(points)), EFFECT_DECIMALS)
        self._estimate: Callable[[Matrix, Floats], Floats]
        if explainer is None:
            budget = BUDGETS[manifest.task, manifest.recipe]
            sampled = Shapley(predictor.probabilities, points, weights, budget)
            self._estimate = lambda matrix, _: sampled.effects(matrix)
        else:
            self._estimate = _Learned(predictor, Session(explainer), points, weights).effects

    def of(self, matrix: Matrix, probabilities: Floats) -> Floats:
        """(rows, inputs). A row's effects add up to its probability minus the baseline."""
        effects = adding_up_to(probabilities - self.baseline, self._estimate(matrix, probabilities))
        return effects.round(EFFECT_DECIMALS) + 0.0  # no negative zero


class _Learned:
    """One pass of the network that learnt the model's Shapley values at its trained horizon."""

    def __init__(
        self, predictor: LoadedModel, network: Session, points: Matrix, weights: Floats
    ) -> None:
        self._model, self._network, self._weights = predictor.session, network, weights
        self._trained_at_points = self._model.run(points).astype(np.float64)
        self._asked_at_points = predictor.probabilities(points)

    def effects(self, matrix: Matrix, probabilities: Floats) -> Floats:
        """A shorter horizon shrinks the effects as it shrinks the gaps to the background."""
        trained = self._model.run(matrix)
        effects = self._network.run(np.column_stack([matrix, trained])).reshape(matrix.shape)
        asked_gaps = self._mean_gaps(probabilities, self._asked_at_points)
        trained_gaps = self._mean_gaps(trained, self._trained_at_points)
        return np.asarray(effects * (asked_gaps / trained_gaps)[:, np.newaxis])

    def _mean_gaps(self, probabilities: Floats | Matrix, at_points: Floats) -> Floats:
        gaps = np.abs(probabilities[:, np.newaxis] - at_points)
        return np.asarray((gaps * self._weights).sum(axis=1) + _LEAST_GAP)
