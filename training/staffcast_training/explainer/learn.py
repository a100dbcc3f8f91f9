"""From a trained model to explainer.onnx, which maps (rows, inputs + 1) to (rows, inputs) effects.

The extra column, the last, is the model's own probability for the row.
"""

from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from staffcast.bundle.folder import EXPLAINER_FILE
from staffcast.bundle.manifest import Manifest
from staffcast.inference.session import Session
from staffcast.schema.encoder import Matrix
from staffcast.tasks import Recipe, Task
from staffcast_training.examples import Examples
from staffcast_training.explainer.export import (
    CHANCE_FEATURES,
    add_features,
    add_network,
    responses_in,
)
from staffcast_training.explainer.lesson import make_lesson
from staffcast_training.explainer.network import Sample, learn_effects
from staffcast_training.explainer.responses import DIRECTIONS
from staffcast_training.graph import Graph
from staffcast_training.summary.background import Model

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


def save_explainer(folder: Path, manifest: Manifest, inputs: Examples, model: Model) -> None:
    """`inputs` holds the training rows, with only the fields that `model` takes."""
    count, seed, background = len(inputs.fields), manifest.seed, manifest.summary.background
    points, weights = np.array(background.points, np.float32), np.array(background.weights)
    effort = float(np.clip(len(inputs) / _FULL_EFFORT_ROWS, _LEAST_EFFORT, 1))
    runs = round(effort * _MOST_RUNS[manifest.task, manifest.recipe])
    lesson = make_lesson(inputs.matrix, model, points, weights, runs, seed)

    # The network learns from the graph's own features, so that they are computed in one place.
    graph = Graph(count + 1)
    responses, features = add_features(graph, inputs, lesson.profiles, model)
    first_half = graph.model("features", [count * DIRECTIONS + CHANCE_FEATURES])
    session = Session(first_half.SerializeToString())

    def features_of(rows: Matrix) -> Matrix:
        return session.run(np.column_stack([rows, model(rows)]).astype(np.float32))

    at_points, described = responses_in(features_of(points)), features_of(lesson.profiles)
    gaps = responses_in(described) - at_points[lesson.against]
    unit = float(lesson.effects.std()) or 1.0
    whole = Sample(described, gaps, lesson.effects / unit)
    samples = [whole.take(lesson.against == point) for point in range(len(points))]
    with threadpool_limits(1):  # sums then come out the same however many cores there are
        network = learn_effects(samples, round(effort**0.5 * _MOST_STEPS), seed)

    add_network(graph, network, responses, features, at_points, weights * unit)
    (folder / EXPLAINER_FILE).write_bytes(graph.model("effects", [count]).SerializeToString())
