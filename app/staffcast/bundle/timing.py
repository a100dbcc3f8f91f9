"""When, within the horizon, the training data's leavers left."""

from pydantic import BaseModel


class Timing(BaseModel, frozen=True):
    """How a person's hazard, -log(1 - probability), is shared among the months of the horizon.

    Month k of H has a weight of

        season[its calendar month] * exp(slope * k / H)
        slope = tilt + tilt_by_risk * (log hazard - typical_log_hazard)

    The defaults give every month the same weight.
    """

    months_told_apart: int = 1  # more where exits are known only to the quarter or the year
    season: tuple[float, ...] = (1.0,) * 12  # January first
    tilt: float = 0  # below 0, the early months weigh more
    tilt_by_risk: float = 0  # from -1 to 1, so that people keep their order at every horizon
    typical_log_hazard: float = 0
