"""The two halves of explainer.onnx: a row's features, and the learnt network on top of them."""

import numpy as np
from onnx import TensorProto

from staffcast.bundle.manifest import MODEL_INPUT
from staffcast.schema.encoder import Matrix
from staffcast.values.odds import Floats
from staffcast_training.examples import Examples
from staffcast_training.explainer.network import Network
from staffcast_training.explainer.responses import DIRECTIONS, SUREST, add_responses
from staffcast_training.graph import Graph
from staffcast_training.summary.background import Model

CHANCE_FEATURES = 2


def add_features(graph: Graph, inputs: Examples, profiles: Matrix, model: Model) -> tuple[str, str]:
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


def responses_in(features: Matrix) -> Matrix:
    """(rows, inputs, DIRECTIONS)"""
    return features[:, :-CHANCE_FEATURES].reshape(len(features), -1, DIRECTIONS)


def add_network(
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
