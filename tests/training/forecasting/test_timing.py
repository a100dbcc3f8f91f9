import numpy as np
import polars as pl
import pytest

from staffcast_training.forecasting.timing import learn_timing
from tests.support.workforces import SEASON, Workforce
from tests.training.tables import checked

ROSTERS = Workforce(6000, np.zeros(3), seed=0).rosters().drop("pay", "overtime")
EXITED = pl.col("exit_date")


def timing_of(table, exited="exit_date"):
    dataset = checked(table, snapshot_date="day", hired="hire_date", exited=exited)
    windows = dataset.examples.windows
    chances = np.full(len(windows.days), windows.left.mean())
    return learn_timing(windows, chances, dataset.current.months_apart).timing


def test_the_season_is_learnt_from_exit_dates():
    timing = timing_of(ROSTERS)
    assert np.corrcoef(timing.season, SEASON)[0, 1] > 0.85
    assert timing.months_told_apart == 1


def test_no_season_is_invented_where_there_is_none():
    month = pl.col("employee_id").str.slice(1).cast(int) % 12 + 1
    timing = timing_of(ROSTERS.with_columns(exit_date=pl.date(EXITED.dt.year(), month, 15)))
    assert timing.season == pytest.approx([1] * 12, abs=0.1)


def test_months_cannot_be_told_apart_without_exit_dates_or_with_rounded_ones():
    assert timing_of(ROSTERS.drop("exit_date"), exited=None).months_told_apart == 12
    quarter_ends = pl.date(EXITED.dt.year(), 3 * EXITED.dt.quarter(), 1).dt.month_end()
    assert timing_of(ROSTERS.with_columns(exit_date=quarter_ends)).months_told_apart == 3
