"""Average-linkage clustering, which gives rows real neighbours, and the filter that uses them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import leaves_list, linkage

from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Category, Flag
from staffcast_training.examples import Examples
from staffcast_training.gokf.kuwahara import kuwahara
from staffcast_training.gokf.table import dense


class Clusters(NamedTuple):
    linkage: NDArray[np.float64]  # (rows - 1, 4), as SciPy writes it
    points: Matrix  # (rows, features), standardised
    outcome: NDArray[np.int8]  # for colouring a picture; the clustering never sees it


def cluster(examples: Examples) -> Clusters:
    points = dense(examples.fields).fit_transform(examples.matrix)
    return Clusters(linkage(points, method="average"), points, examples.outcome)


def filtered(examples: Examples) -> Examples:
    """The rows in the dendrogram's order, with each numeric column smoothed along it."""
    ordered = examples.take(leaves_list(cluster(examples).linkage))
    numeric = [not isinstance(field, Category | Flag) for field in examples.fields]
    ordered.matrix[:, numeric] = kuwahara(ordered.matrix[:, numeric])
    return ordered
