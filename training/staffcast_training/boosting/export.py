"""The estimator of gbt.joblib, compiled to ONNX."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

from staffcast.bundle.manifest import MODEL_INPUT, MODEL_OUTPUT
from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Category, Field
from staffcast_training.boosting.nodes import Split, Tree, read_trees, splits
from staffcast_training.fitted import IR_VERSION, OPSET

TREE_DOMAIN, TREE_OPSET = "ai.onnx.ml", 3
# No answer is a certainty, even when it is rounded to six places.
LEAST_PROBABILITY = 1e-6


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def constant(self, values: ArrayLike, dtype: type = np.float32) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.array(values, dtype), name))
        return name

    def columns(self, columns: ArrayLike) -> str:
        return self.add("Gather", MODEL_INPUT, self.constant(columns, np.int64), axis=1)

    def filled(self, columns: list[int], fills: ArrayLike) -> str:
        values = self.columns(columns)
        return self.add("Where", self.add("IsNaN", values), self.constant(fills), values)


def compile_trees(pipeline: Any, fields: Sequence[Field]) -> onnx.ModelProto:
    graph = _Graph()
    features = _features(graph, pipeline["features"], fields)
    ensemble = _ensemble(read_trees(pipeline["trees"]))
    scores = graph.add("TreeEnsembleRegressor", features, domain=TREE_DOMAIN, **ensemble)
    flat = graph.add("Reshape", scores, graph.constant([-1], np.int64))
    limits = graph.constant(LEAST_PROBABILITY), graph.constant(1 - LEAST_PROBABILITY)
    graph.add("Clip", graph.add("Sigmoid", flat), *limits)
    graph.nodes[-1].output[0] = MODEL_OUTPUT
    inputs = helper.make_tensor_value_info(MODEL_INPUT, TensorProto.FLOAT, ["rows", len(fields)])
    output = helper.make_tensor_value_info(MODEL_OUTPUT, TensorProto.FLOAT, ["rows"])
    return helper.make_model(
        helper.make_graph(graph.nodes, "attrition", [inputs], [output], graph.constants),
        ir_version=IR_VERSION,
        opset_imports=[
            helper.make_opsetid("", OPSET),
            helper.make_opsetid(TREE_DOMAIN, TREE_OPSET),
        ],
    )


def probes(pipeline: Any, fields: Sequence[Field], matrix: Matrix) -> Matrix:
    """These rows in turn, with a cell made blank, each category, or put at or beside a threshold."""
    numbers = _columns(pipeline["features"], "numbers")
    cells = [(column, np.nan) for column in range(len(fields))]
    for column, field in enumerate(fields):
        if isinstance(field, Category):
            cells += [(column, code) for code in range(field.unseen + 1)]
    nodes = (split for tree in read_trees(pipeline["trees"]) for split in splits(tree))
    for feature, threshold in sorted({(node.feature, node.threshold) for node in nodes}):
        if feature < len(numbers):
            beside = np.nextafter(np.float32(threshold), np.array([-np.inf, np.inf], np.float32))
            cells += [(numbers[feature], value) for value in (threshold, *beside)]
    columns, values = zip(*cells, strict=True)
    rows = matrix[np.arange(len(cells)) % len(matrix)]
    rows[np.arange(len(cells)), columns] = values
    return np.vstack([rows, np.full((1, len(fields)), np.nan, np.float32)])


def _columns(encoder: Any, name: str) -> list[int]:
    return next(columns for part, _, columns in encoder.transformers if part == name)


def _features(graph: _Graph, encoder: Any, fields: Sequence[Field]) -> str:
    """What the ColumnTransformer gives: filled numbers, flags for blanks, then categories."""
    fitted, parts = encoder.named_transformers_, []
    if numbers := _columns(encoder, "numbers"):
        parts.append(graph.filled(numbers, fitted["numbers"].statistics_))
        if flagged := [numbers[at] for at in fitted["blanks"].features_]:
            blank = graph.add("IsNaN", graph.columns(flagged))
            parts.append(graph.add("Cast", blank, to=TensorProto.FLOAT))
    if coded := _columns(encoder, "codes"):
        size = 1 + max(field.unseen for field in fields if isinstance(field, Category))
        # A table of (every code, then blank) by column, looked up along its first axis.
        codes = np.tile(np.append(np.arange(size), np.nan)[:, None], len(coded))
        table = graph.constant(fitted["codes"].transform(codes.astype(np.float32)))
        index = graph.add("Cast", graph.filled(coded, size), to=TensorProto.INT32)
        parts.append(graph.add("GatherElements", table, index, axis=0))
    return graph.add("Concat", *parts, axis=1)


def _ensemble(trees: list[Tree]) -> dict[str, Any]:
    """The attributes of a TreeEnsembleRegressor."""
    table: dict[str, list[Any]] = defaultdict(list)

    def record(prefix: str, **values: Any) -> None:
        for name, value in values.items():
            table[f"{prefix}_{name}"].append(value)

    for tree_id, root in enumerate(trees):
        queue = [root]
        for node_id, node in enumerate(queue):
            record("nodes", treeids=tree_id, nodeids=node_id)
            if isinstance(node, Split):
                record("nodes", modes="BRANCH_LEQ", featureids=node.feature, values=node.threshold)
                record("nodes", truenodeids=len(queue), falsenodeids=len(queue) + 1)
                queue += [node.left, node.right]
            else:
                record("nodes", modes="LEAF", featureids=0, values=0.0)
                record("nodes", truenodeids=0, falsenodeids=0)
                record("target", treeids=tree_id, nodeids=node_id, ids=0, weights=node)
    return {"n_targets": 1, **table}
