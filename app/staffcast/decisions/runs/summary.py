"""What a run tells those who may not see individuals."""

from pydantic import BaseModel

from staffcast.analysis.drift.report import Drift
from staffcast.analysis.forecast.results import Forecast
from staffcast.analysis.retraining import Recommendation
from staffcast.analysis.track_record.checks import Check
from staffcast.decisions.runs.figures import GroupMean, Totals
from staffcast.decisions.runs.forecasts import forecast_for
from staffcast.intake.roster import Skipped
from staffcast.tasks import Task


class Summary(BaseModel):
    task: Task
    outcome: str
    totals: Totals
    recommendation: Recommendation
    forecasts: list[Forecast]  # shortest horizon first
    group_by: list[str]
    groups: list[GroupMean]  # for performance, which has no forecast
    trend: list[Totals]  # earliest first, up to this run
    checks: list[Check]  # by run, and then by horizon
    drift: Drift
    rows: int
    skipped: Skipped
    workbooks: int
    new_exits: int
    is_repeat: bool
    warnings: list[str]

    @property
    def forecast(self) -> Forecast | None:
        return forecast_for(self.forecasts, self.totals.horizon_months)
