"""A run's track record as plain comparisons, one for each horizon that has passed."""

from collections.abc import Sequence
from datetime import date

from pydantic import BaseModel

from staffcast.analysis.track_record.figures import Rates, RunRecord
from staffcast.bundle.manifest import Band
from staffcast.values.wording import count_of


class Check(BaseModel):
    """One run's predictions against what followed."""

    as_of: date
    version: int
    digest: str
    months: int | None
    people: int
    expected: float
    happened: int
    roc_auc: float | None
    bands: dict[Band, Rates]  # empty where the others would give a small band away

    @property
    def span(self) -> str:
        passed = f"the {count_of(self.months, 'month')}" if self.months else "the time"
        return f"{passed} after the run of {self.as_of}"


def checks_of(record: RunRecord) -> list[Check]:
    """One for each horizon that has passed, shortest first."""
    checks = []
    for each in record.horizons or [record]:
        if each.expected is None or each.happened is None:
            continue
        bands = {band: rates for band, rates in each.bands.items() if rates.compared}
        checks.append(
            Check(
                as_of=record.as_of,
                version=record.version,
                digest=record.digest,
                months=each.months,
                people=each.compared,
                expected=each.expected,
                happened=each.happened,
                roc_auc=each.roc_auc,
                bands=bands if all(rates.actual is not None for rates in bands.values()) else {},
            )
        )
    return checks


def longest_of_each_run(checks: Sequence[Check]) -> list[Check]:
    return list({each.as_of: each for each in checks}.values())
