import numpy as np
import pytest

from staffcast_training.boosting.panel import quick_opinion
from staffcast_training.gokf.later_dates import later_folds, select_on_later_dates
from tests.support.workforces import Workforce
from tests.training.tables import checked


@pytest.fixture(scope="module")
def examples():
    """Leaving rises year by year, and so does `mood`, which has nothing to do with it."""
    table = Workforce(1500, [0, 0.3, 0.6], seed=1).rosters()
    random = np.random.default_rng(0)
    noise = {f"x{n}": random.normal(size=table.height).round(2) for n in range(7)}
    mood = (table["day"].dt.year() + random.normal(size=table.height)).round(1) % 100
    table = table.with_columns(**noise, mood=mood)
    return checked(table, snapshot_date="day", hired="hire_date", exited="exit_date").examples


def test_each_fold_is_judged_on_later_dates_than_it_learnt_from(examples):
    windows, folds = examples.windows, later_folds(examples, 0)
    assert len(folds) == 2
    for earlier, later in folds:
        assert windows.ends[earlier].max() <= windows.days[later].min()


def test_noise_and_a_column_that_only_tells_the_year_earn_no_place(examples):
    search = select_on_later_dates(examples, 0, quick_opinion)
    kept = {examples.fields[column].header for column in search.kept}
    assert {"pay", "overtime"} <= kept
    assert "mood" not in kept
    assert sum(header.startswith("x") for header in kept) <= 1
