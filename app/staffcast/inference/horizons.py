"""One model's answers for any whole number of months up to its horizon.

The chance within m months is 1 - (1 - p)^s, where p is the chance at the trained horizon and s is
the share of the person's hazard that falls in the first m months. In every function, None for
`months` stands for the trained horizon.
"""

from datetime import date

import numpy as np

from staffcast.bundle.manifest import Cutoffs, Manifest
from staffcast.bundle.timing import Timing
from staffcast.errors import InputError
from staffcast.values.odds import Floats
from staffcast.values.wording import count_of

_DECIMALS = 6  # as the predictor answers
_SUREST = 1e-6


def check_horizon(manifest: Manifest, months: int | None) -> None:
    """Refuse a horizon that this model cannot answer for."""
    if months is None:
        return
    if manifest.task != "attrition":
        raise InputError("Only the attrition model has a horizon. Leave the horizon out.")
    if manifest.horizon_months is None:
        raise InputError(
            "This model was trained without dates, so it has no horizon. Leave the horizon out, "
            "or train with --hired COL and --exited COL."
        )
    if not 1 <= months <= manifest.horizon_months:
        raise InputError(
            f"This model answers for whole months from 1 to {manifest.horizon_months}. Ask for "
            "one of those, or train with a longer --horizon."
        )


def within(
    manifest: Manifest, months: int | None, probabilities: Floats, *, day: date | None = None
) -> Floats:
    """The chance of leaving within `months`, from the chance at the trained horizon.

    It never falls as `months` grows, and people keep their order. `day` is the day predicted
    from, which places the months in the calendar. Without it, every season counts alike.
    """
    check_horizon(manifest, months)
    horizon = manifest.horizon_months
    if months is None or horizon is None or months == horizon:
        return probabilities
    hazards = -np.log1p(-np.clip(probabilities, _SUREST, 1 - _SUREST))
    weights = month_weights(manifest.timing or Timing(), horizon, hazards, day)
    shares = weights[..., :months].sum(axis=-1) / weights.sum(axis=-1)
    return np.asarray(np.minimum((-np.expm1(-hazards * shares)).round(_DECIMALS), probabilities))


def cutoffs_within(manifest: Manifest, months: int | None, *, day: date | None = None) -> Cutoffs:
    """The cutoffs on the scale of `within`, so that a person's band is the same at any horizon."""
    cutoffs = manifest.cutoffs
    trained = np.array([cutoffs.yes, cutoffs.medium, cutoffs.high])
    yes, medium, high = within(manifest, months, trained, day=day).tolist()
    return Cutoffs(yes=yes, medium=medium, high=high)


def horizon_warnings(manifest: Manifest, months: int | None) -> list[str]:
    """What an answer must say where the training data cannot tell months apart."""
    check_horizon(manifest, months)
    if months is None or months == manifest.horizon_months:
        return []
    assumed = f"The figure for {count_of(months, 'month')} assumes that exits are spread evenly"
    if manifest.timing is None:
        return [f"{assumed}: this version did not record when people left. Train again for that."]
    apart = manifest.timing.months_told_apart
    if months % apart:
        return [
            f"{assumed}: the training data records exits only at dates about {apart} months apart, "
            "so it cannot tell the months between those apart."
        ]
    return []


def month_weights(timing: Timing, horizon: int, hazards: Floats, day: date | None) -> Floats:
    """(people, horizon): the weight of each month, by the equation in `Timing`."""
    slopes = timing.tilt + timing.tilt_by_risk * (np.log(hazards) - timing.typical_log_hazard)
    weights: Floats = np.exp(slopes[..., np.newaxis] * np.arange(horizon) / horizon)
    if day is None:
        return weights
    # A month from the 10th lies two thirds in that calendar month, and one third in the next.
    passed = min(day.day / 30, 1)
    calendar = np.array(timing.season)[(day.month - 1 + np.arange(horizon + 1)) % 12]
    return np.asarray(weights * ((1 - passed) * calendar[:-1] + passed * calendar[1:]))
