"""Both kinds of scikit-learn boosting as plain trees, with float32 thresholds."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier


class Split(NamedTuple):
    """Left where feature <= threshold."""

    feature: int
    threshold: float
    left: "Tree"
    right: "Tree"


Tree = Split | float


def read_trees(booster: Any) -> list[Tree]:
    """Trees whose leaves add up to the booster's log-odds."""
    if isinstance(booster, GradientBoostingClassifier):
        rate = booster.learning_rate
        trees = [_from_exact(stage.tree_, rate) for (stage,) in booster.estimators_]
    else:
        trees = [_from_histogram(stage.nodes) for (stage,) in booster._predictors]
    origin = np.zeros(booster.n_features_in_, np.float32)
    start = booster.decision_function(origin[None])[0] - sum(_leaf(tree, origin) for tree in trees)
    return _merged([float(start), *trees])


def splits(tree: Tree) -> Iterator[Split]:
    if isinstance(tree, Split):
        yield tree
        yield from splits(tree.left)
        yield from splits(tree.right)


def _from_exact(tree: Any, rate: float, at: int = 0) -> Tree:
    children = tree.children_left[at], tree.children_right[at]
    if children[0] < 0:
        return float(rate * tree.value[at].item())
    left, right = (_from_exact(tree, rate, child) for child in children)
    return Split(int(tree.feature[at]), _round_down(tree.threshold[at]), left, right)


def _from_histogram(nodes: Any, at: int = 0) -> Tree:
    node = nodes[at]
    if node["is_leaf"]:
        return float(node["value"])
    left, right = (_from_histogram(nodes, node[side]) for side in ("left", "right"))
    return Split(int(node["feature_idx"]), _round_down(node["num_threshold"]), left, right)


def _round_down(threshold: float) -> float:
    """The float32 that divides float32 values as this float64 does. The nearest may not."""
    nearest = np.float32(threshold)
    return float(nearest if float(nearest) <= threshold else np.nextafter(nearest, -np.inf))


def _leaf(tree: Tree, row: Any) -> float:
    while isinstance(tree, Split):
        tree = tree.left if row[tree.feature] <= tree.threshold else tree.right
    return tree


def _merged(trees: list[Tree]) -> list[Tree]:
    """Trees on the same single feature add up to one staircase, which one tree can hold."""
    by_feature = defaultdict(list)
    others = []
    for tree in trees:
        features = {split.feature for split in splits(tree)}
        if len(features) > 1:
            others.append(tree)
        else:
            by_feature[max(features, default=0)].append(tree)
    return [_staircase(feature, group) for feature, group in by_feature.items()] + others


def _staircase(feature: int, trees: list[Tree]) -> Tree:
    edges = sorted({split.threshold for tree in trees for split in splits(tree)})
    steps = [sum(_leaf(tree, {feature: edge}) for tree in trees) for edge in [*edges, np.inf]]
    return _balanced(feature, edges, steps)


def _balanced(feature: int, edges: list[float], steps: list[float]) -> Tree:
    """A binary search for steps[i], which holds up to and including edges[i]."""
    if not edges:
        return steps[0]
    middle = len(edges) // 2
    left = _balanced(feature, edges[:middle], steps[: middle + 1])
    right = _balanced(feature, edges[middle + 1 :], steps[middle + 1 :])
    return Split(feature, edges[middle], left, right)
