"""From a trained model to explainer.onnx, which maps (rows, inputs + 1) to (rows, inputs) effects.

The extra column, the last, is the model's own probability for the row.
"""

from pathlib import Path

import numpy as np
from onnx import TensorProto
from threadpoolctl import threadpool_limits

from staffcast.analysis.explain.shapley import quadrature, sample_coalitions
from staffcast.bundle.folder import EXPLAINER_FILE
from staffcast.bundle.manifest import MODEL_INPUT, Manifest
from staffcast.inference.session import Session
from staffcast.schema.encoder import Matrix
from staffcast.tasks import Recipe, Task
from staffcast.values.odds import Floats
from staffcast_training.examples import Examples
from staffcast_training.explainer.network import Network, Sample, learn_effects
from staffcast_training.explainer.responses import DIRECTIONS, SUREST, add_responses
from staffcast_training.graph import Graph
from staffcast_training.summary.background import Model
from staffcast_training.teacher import invent_profiles, side_by_side

# Model runs to learn from. A small table supports only a simple model, which needs fewer.
_MOST_RUNS: dict[tuple[Task, Recipe], int] = {
    ("attrition", "default"): 1_200_000,
    ("attrition", "paper"): 1_200_000,
    ("performance", "default"): 800_000,
    ("performance", "paper"): 200_000,
}
_MOST_STEPS = 3000
_FULL_EFFORT_ROWS = 1500
_LEAST_EFFORT = 0.1
_RUNS_PER_INPUT = 7  # for one profile against one point
_FEWEST_PROFILES = 8  # for one point
_PIECE_PROFILES = 200
_SWAPPED = (0.1, 0.1, 0.25)


def save_explainer(folder: Path, manifest: Manifest, inputs: Examples, model: Model) -> None:
    """`inputs` holds the training rows, with only the fields that `model` takes."""
    count, seed = len(inputs.fields), manifest.seed
    random = np.random.default_rng(seed)
    points = np.array(manifest.summary.background.points, np.float32)
    weights = np.array(manifest.summary.background.weights)
    effort = float(np.clip(len(inputs) / _FULL_EFFORT_ROWS, _LEAST_EFFORT, 1))
    lesson = _Lesson(model, count, random)
    affordable = effort * _MOST_RUNS[manifest.task, manifest.recipe] / lesson.runs
    owners = np.repeat(
        np.arange(len(points)), _FEWEST_PROFILES + (affordable * weights).astype(int)
    )
    profiles = invent_profiles(inputs.matrix, len(owners), seed, _SWAPPED).matrix
    effects = lesson.effects(profiles, points[owners])
    unit = float(effects.std()) or 1.0

    graph = Graph(count + 1)
    responses, features = _add_features(graph, inputs, profiles, model)
    describe = Session(graph.model("features", [count * DIRECTIONS + 2]).SerializeToString()).run
    of_profiles, of_points = (
        describe(np.column_stack([rows, model(rows)]).astype(np.float32))
        for rows in (profiles, points)
    )
    at_points = _responses_in(of_points)
    gaps = _responses_in(of_profiles) - at_points[owners]
    whole = Sample(of_profiles, gaps, effects / unit)
    samples = [Sample(*(part[owners == at] for part in whole)) for at in range(len(points))]
    with threadpool_limits(1):  # sums then come out the same however many cores there are
        network = learn_effects(samples, round(effort**0.5 * _MOST_STEPS), seed)
    _add_network(graph, network, responses, features, at_points, weights * unit)
    (folder / EXPLAINER_FILE).write_bytes(graph.model("effects", [count]).SerializeToString())


class _Lesson:
    """Rough Shapley values, from a sample of coalitions that is shuffled anew for each profile."""

    def __init__(self, model: Model, inputs: int, random: np.random.Generator) -> None:
        self._model, self._random = model, random
        self._coalitions = sample_coalitions(inputs, _RUNS_PER_INPUT * inputs, random)
        self._solver = quadrature(self._coalitions)
        self.runs = len(self._coalitions)

    def effects(self, profiles: Matrix, points: Matrix) -> Matrix:
        """(profiles, inputs), each profile against the point in the same row."""
        shuffles = self._random.random(profiles.shape).argsort(axis=1)

        def of_piece(start: int) -> Floats:
            rows = slice(start, start + _PIECE_PROFILES)
            masks = self._coalitions[:, shuffles[rows]]  # (runs, profiles, inputs)
            mixed = np.where(masks, profiles[rows], points[rows]).reshape(-1, profiles.shape[1])
            values = self._model(mixed).reshape(self.runs, -1)
            return np.take_along_axis(values.T @ self._solver, shuffles[rows], axis=1)

        pieces = side_by_side(of_piece, range(0, len(profiles), _PIECE_PROFILES))
        return np.concatenate(pieces, dtype=np.float32)


def _add_features(
    graph: Graph, inputs: Examples, profiles: Matrix, model: Model
) -> tuple[str, str]:
    """The responses in one row, and those beside the probability and half its log-odds."""
    count = len(inputs.fields)
    flat = graph.add("Flatten", add_responses(graph, inputs, profiles, model))
    chance = graph.add("Gather", MODEL_INPUT, graph.constant([count], np.int64), axis=1)
    chance = graph.add("Clip", chance, graph.constant(SUREST), graph.constant(1 - SUREST))
    odds = graph.add("Div", chance, graph.add("Sub", graph.constant(1), chance))
    # In float32, Log rounds a row differently by its place in the batch.
    root = graph.add("Sqrt", graph.add("Cast", odds, to=TensorProto.DOUBLE))
    half_log_odds = graph.add("Cast", graph.add("Log", root), to=TensorProto.FLOAT)
    centred = graph.add("Gemm", chance, graph.constant([[4]]), graph.constant([-2]))
    return flat, graph.add("Concat", flat, centred, half_log_odds, axis=1)


def _responses_in(features: Matrix) -> Matrix:
    return features[:, :-2].reshape(len(features), -1, DIRECTIONS)


def _add_network(
    graph: Graph, network: Network, responses: str, hidden: str, at_points: Matrix, weights: Floats
) -> None:
    """The gates are linear, so their weighted mean over the points is one layer, and one pass."""
    for layer in network.hidden:
        summed = graph.add(
            "Gemm", hidden, graph.constant(layer.weights), graph.constant(layer.bias)
        )
        hidden = graph.add("Relu", summed)
    gates = np.array([np.vstack([gate.weights, gate.bias]) for gate in network.gates])
    mean_gates = np.einsum("p,phr->hr", weights, gates)
    by_input = gates.reshape(*gates.shape[:2], -1, DIRECTIONS)
    offsets = -np.einsum("p,phik,pik->hi", weights, by_input, at_points)

    def apply(layer: Floats) -> str:
        return graph.add("Gemm", hidden, graph.constant(layer[:-1]), graph.constant(layer[-1]))

    gated = graph.add("Mul", apply(mean_gates), responses)
    sum_directions = np.repeat(np.eye(offsets.shape[1]), DIRECTIONS, axis=0)
    graph.add("Gemm", gated, graph.constant(sum_directions), apply(offsets))
