"""Each input's value, described by how the model responds to it.

An input is swept over a fine grid in a few invented profiles, and the log-odds that come back are
reduced to their main directions. A tree's threshold, a category and a blank thus all become a few
numbers on one footing, and an input that the model ignores becomes zeros.
"""

from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto
from scipy.special import logit
from scipy.stats import trim_mean

from staffcast.bundle.manifest import MODEL_INPUT
from staffcast.schema.encoder import Matrix
from staffcast.schema.fields import Category, Field, Flag, Rating
from staffcast.values.odds import Floats
from staffcast_training.examples import Examples
from staffcast_training.graph import Graph
from staffcast_training.summary.background import Model

DIRECTIONS = 4  # as many as five levels can vary in
SUREST = 1e-4

_CONTEXTS = 16
_FINENESS = 100  # cells to one `scale` at the centre; they widen further out
_FARTHEST = 600  # cells from the centre, which is 200 `scale`s away
_LEAST_SPREAD = 1e-3  # of log-odds


@dataclass(frozen=True)
class Grid:
    """cell = round(FINENESS * asinh((value - centre) / scale)), from `first` to `last`.

    The cell after the last holds blanks. Quantiles would make a simpler grid, but each of them
    is someone's own value.
    """

    centre: float
    scale: float
    first: int
    last: int

    @property
    def values(self) -> Floats:
        cells = np.arange(self.first, self.last + 1)
        return np.append(self.centre + self.scale * np.sinh(cells / _FINENESS), np.nan)


def add_responses(graph: Graph, inputs: Examples, profiles: Matrix, model: Model) -> str:
    """Adds the look-up from the graph's first columns to (rows, inputs, DIRECTIONS) responses."""
    grids, tables = [], []
    for column, (field, values) in enumerate(zip(inputs.fields, inputs.matrix.T, strict=True)):
        grids.append(grid := _grid(field, values))
        swept = _snapped(field, grid.values, values)
        tables.append(_responses(column, swept, profiles, model))
    return graph.add("Gather", graph.constant(np.concatenate(tables)), _add_places(graph, grids))


def _add_places(graph: Graph, grids: list[Grid]) -> str:
    """(rows, inputs): where each value's cell lies when the grids are laid end to end."""
    centres, scales, firsts, lasts = np.array([astuple(grid) for grid in grids]).T
    sizes = lasts - firsts + 2
    columns = graph.constant(np.arange(len(grids)), np.int64)
    values = graph.add("Gather", MODEL_INPUT, columns, axis=1)
    centred = graph.add("Sub", values, graph.constant(centres))
    warped = graph.add("Asinh", graph.add("Div", centred, graph.constant(scales)))
    cells = graph.add("Round", graph.add("Mul", warped, graph.constant(_FINENESS)))
    cells = graph.add("Min", graph.add("Max", cells, graph.constant(firsts)), graph.constant(lasts))
    cells = graph.add("Where", graph.add("IsNaN", values), graph.constant(lasts + 1), cells)
    places = graph.add("Add", cells, graph.constant(sizes.cumsum() - sizes - firsts))
    return graph.add("Cast", places, to=TensorProto.INT64)


def _grid(field: Field, values: Matrix) -> Grid:
    known = values[~np.isnan(values)].astype(np.float64)
    if isinstance(field, Category):
        ends, centre, scale = (0.0, float(field.unseen)), 0.0, field.unseen + 1.0
    elif isinstance(field, Flag | Rating) or not known.size:
        ends, centre, scale = (0.0, 5.0), 0.0, 5.0
    else:
        ends, centre = (known.min(), known.max()), float(trim_mean(known, 0.25))
        scale = float(trim_mean(np.abs(known - centre), 0.02)) or float(np.ptp(known)) or 1.0
    cells = _FINENESS * np.arcsinh((np.array(ends) - centre) / scale)
    # In fifties, so that the ends do not give away the lowest and the highest value.
    first, last = np.floor(cells[0] / 50) * 50, np.ceil(cells[1] / 50) * 50
    return Grid(centre, scale, int(max(first, -_FARTHEST)), int(min(last, _FARTHEST)))


def _snapped(field: Field, swept: Floats, values: Matrix) -> Floats:
    """Values that the input can take. Cells that come to the same one share its model runs."""
    if isinstance(field, Rating):
        return swept.round(1).clip(1, 5)
    if isinstance(field, Category | Flag):
        return swept.round().clip(0, field.unseen if isinstance(field, Category) else 1)
    is_whole = not np.nan_to_num(values % 1).any()
    return swept.round() if is_whole else swept


def _responses(column: int, swept: Floats, profiles: Matrix, model: Model) -> Floats:
    """(cells, DIRECTIONS), centred and of moderate size over the profiles' own values."""
    distinct, cells = np.unique(swept, return_inverse=True)
    probes = np.repeat(profiles[np.newaxis, :_CONTEXTS], len(distinct), axis=0)
    probes[:, :, column] = distinct[:, np.newaxis]
    chances = model(probes.reshape(-1, profiles.shape[1])).reshape(len(distinct), -1)
    log_odds = logit(chances.clip(SUREST, 1 - SUREST))
    moves = log_odds - log_odds[0]  # exactly zero, where the model ignores the input
    usual = _nearest(distinct, profiles[:, column])
    moves -= moves[usual].mean(axis=0)
    axes = np.linalg.eigh(moves[usual].T @ moves[usual]).eigenvectors[:, -DIRECTIONS:]
    responses = moves @ axes / np.sqrt(_CONTEXTS)
    # The square root evens out strong and faint responses, and still tells them apart.
    return np.asarray(responses / np.sqrt(2 * (responses[usual].std(axis=0) + _LEAST_SPREAD)))[
        cells
    ]


def _nearest(distinct: Floats, values: Matrix) -> NDArray[np.intp]:
    """Places in `distinct`, which is in order and ends with the blank."""
    edges = (distinct[:-2] + distinct[1:-1]) / 2
    return np.where(np.isnan(values), len(distinct) - 1, np.searchsorted(edges, values))
