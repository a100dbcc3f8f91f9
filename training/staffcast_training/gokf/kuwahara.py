"""The Kuwahara filter down a table's columns: it smooths, but not across an edge."""

import numpy as np

from staffcast.schema.encoder import Matrix


def kuwahara(columns: Matrix) -> Matrix:
    """Replace each value of (rows, columns) by the mean of the less varied run that ends at it.

    The radius is 1, so the runs are (above, value) and (value, below), and the less varied is the
    one with the nearer neighbour. Blanks stay blank, and are nobody's neighbour.
    """
    padded = np.pad(columns, ((1, 1), (0, 0)), constant_values=np.nan)
    above, below = padded[:-2] - columns, padded[2:] - columns
    step = np.where(np.isnan(above) | (np.abs(below) < np.abs(above)), below, above)
    filtered: Matrix = columns + np.nan_to_num(step) / 2
    return filtered
