"""Where scores stand among others. The mean placement of the yeses among the noes is the AUC."""

import numpy as np

from staffcast.values.odds import Floats


def placements(scores: Floats, others: Floats) -> Floats:
    """The share of the others that each score is above, with a tie counting half."""
    ordered = np.sort(others)
    below = ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right")
    return below / (2 * len(others))
