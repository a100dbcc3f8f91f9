"""The estimator of gbt.joblib, compiled to ONNX.

Each operator costs about a microsecond a call, so the preprocessing is folded into the trees: a
split knows which way a blank goes. Only categories need a step of their own, one lookup for all.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx

from staffcast.bundle.manifest import MODEL_INPUT, MODEL_OUTPUT
from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Category, Field
from staffcast_training.boosting.nodes import Split, Tree, read_trees, splits
from staffcast_training.graph import ML_DOMAIN, Graph

# No answer is a certainty, even when it is rounded to six places.
LEAST_PROBABILITY = 1e-6


class _Source(NamedTuple):
    """Where the trees' operator finds one of the booster's features."""

    column: int
    blank: float  # the feature's value where that column is blank
    is_flag: bool = False  # the feature says only whether the column is blank


def compile_trees(pipeline: Any, fields: Sequence[Field]) -> onnx.ModelProto:
    graph, encoder = Graph(len(fields)), pipeline["features"]
    columns, sources = MODEL_INPUT, _number_sources(encoder)
    if coded := _columns(encoder, "codes"):
        table = _category_table(encoder, fields)
        columns = graph.add("Concat", MODEL_INPUT, _look_up(graph, coded, table[:-1]), axis=1)
        sources += [_Source(len(fields) + at, float(blank)) for at, blank in enumerate(table[-1])]
    ensemble = _ensemble(read_trees(pipeline["trees"]), sources)
    scores = graph.add("TreeEnsembleRegressor", columns, domain=ML_DOMAIN, **ensemble)
    flat = graph.add("Reshape", scores, graph.constant([-1], np.int64))
    limits = graph.constant(LEAST_PROBABILITY), graph.constant(1 - LEAST_PROBABILITY)
    graph.add("Clip", graph.add("Sigmoid", flat), *limits)
    return graph.model(MODEL_OUTPUT)


def probes(pipeline: Any, fields: Sequence[Field], matrix: Matrix) -> Matrix:
    """These rows in turn, with a cell blank, at each category, or at or beside a threshold."""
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
    return list(next(columns for part, _, columns in encoder.transformers if part == name))


def _number_sources(encoder: Any) -> list[_Source]:
    """In the ColumnTransformer's order: filled numbers, then flags for blanks."""
    if not (numbers := _columns(encoder, "numbers")):
        return []
    fitted = encoder.named_transformers_
    medians = fitted["numbers"].statistics_.astype(np.float32).tolist()
    filled = [_Source(*each) for each in zip(numbers, medians, strict=True)]
    return filled + [_Source(numbers[at], 1, is_flag=True) for at in fitted["blanks"].features_]


def _category_table(encoder: Any, fields: Sequence[Field]) -> Matrix:
    """(every code and then blank, category fields): the number that the booster is given."""
    unseen = [field.unseen for field in fields if isinstance(field, Category)]
    codes = np.append(np.arange(max(unseen) + 1), np.nan).astype(np.float32)
    table = encoder.named_transformers_["codes"].transform(np.tile(codes[:, None], len(unseen)))
    return np.asarray(table, np.float32)


def _look_up(graph: Graph, coded: list[int], table: Matrix) -> str:
    """table[code, field], with each field's codes moved to a range of their own. Blanks stay."""
    codes = graph.add("Gather", MODEL_INPUT, graph.constant(coded, np.int64), axis=1)
    return graph.add(
        "LabelEncoder",
        graph.add("Add", codes, graph.constant(len(table) * np.arange(len(coded)))),
        domain=ML_DOMAIN,
        keys_floats=np.arange(table.size, dtype=float).tolist(),
        values_floats=table.T.ravel().tolist(),
        default_float=np.nan,
    )


def _ensemble(trees: list[Tree], sources: list[_Source]) -> dict[str, Any]:
    """The attributes of a TreeEnsembleRegressor. With one mode throughout, it runs fastest."""
    table: dict[str, list[Any]] = defaultdict(list)

    def record(prefix: str, **values: Any) -> None:
        for name, value in values.items():
            table[f"{prefix}_{name}"].append(value)

    for tree_id, root in enumerate(trees):
        queue = [root]
        for node_id, node in enumerate(queue):
            record("nodes", treeids=tree_id, nodeids=node_id)
            if isinstance(node, Split):
                source = sources[node.feature]
                limit = np.inf if source.is_flag else node.threshold
                record("nodes", modes="BRANCH_LEQ", featureids=source.column, values=limit)
                record("nodes", missing_value_tracks_true=int(source.blank <= node.threshold))
                record("nodes", truenodeids=len(queue), falsenodeids=len(queue) + 1)
                queue += [node.left, node.right]
            else:
                record("nodes", modes="LEAF", featureids=0, values=0.0)
                record("nodes", missing_value_tracks_true=0, truenodeids=0, falsenodeids=0)
                record("target", treeids=tree_id, nodeids=node_id, ids=0, weights=node)
    return {"n_targets": 1, **table}
