"""Money that inflates, and tables of latest values."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from staffcast.schema.columns import encode_column
from staffcast.schema.fields import Context
from staffcast_training.synthetic import EXPORT_DATE, dated_table
from tests.training.tables import checked, field_of, values_of

DATES = {"hired": "hire_date", "exited": "exit_date", "id": "employee_id"}
HIRED, EXITED, DAY = pl.col("hire_date"), pl.col("exit_date"), pl.col("day")
PEOPLE = dated_table(5000, seed=0).select("employee_id", HIRED, EXITED, "satisfaction")
RANDOM = np.random.default_rng(0)
BASE_PAY = RANDOM.lognormal(10.8, 0.2, PEOPLE.height)


def paid_on(day):
    """5% more every year."""
    return (pl.col("pay") * 1.05 ** ((day - EXPORT_DATE).dt.total_days() / 365.25)).round()


@pytest.fixture(scope="module")
def rosters():
    days = pl.DataFrame({"day": [date(year, 12, 31) for year in range(2021, 2026)]})
    rows = PEOPLE.head(1500).with_columns(pay=BASE_PAY[:1500]).join(days, how="cross")
    rows = rows.filter(HIRED <= DAY, EXITED.is_null() | (EXITED > DAY))
    return checked(rows.with_columns(paid_on(DAY)), snapshot_date="day", **DATES)


def test_pay_that_rises_every_year_does_not_tell_the_year(rosters):
    pay, days = values_of(rosters, "pay"), rosters.examples.windows.days
    assert np.median(pay[days == days.min()]) == pytest.approx(np.median(BASE_PAY), rel=0.02)
    assert field_of(rosters, "pay").inflation.yearly_factor == pytest.approx(1.05, abs=0.005)
    assert field_of(rosters, "satisfaction").inflation is None


@given(st.integers(1, 10**6), st.dates(date(2015, 1, 1), date(2035, 1, 1)))
def test_an_amount_reads_the_same_alone_and_in_a_column_and_can_be_read_back(rosters, amount, day):
    pay = field_of(rosters, "pay")
    [in_column], _ = encode_column(pay, pl.Series([f"${amount:,}"]), day)
    assert np.float32(pay.read(amount, Context(day))) == in_column
    assert pay.as_paid(float(in_column), day) == amount


def test_a_raise_in_line_with_everyone_elses_changes_nothing(rosters):
    pay = field_of(rosters, "pay")
    later = pay.read(50_000 * 1.05**2, Context(date(2027, 12, 31)))
    assert later == pytest.approx(pay.read(50_000, Context(EXPORT_DATE)), rel=0.01)


@pytest.fixture(scope="module")
def latest():
    """Only satisfaction bears on leaving. The other columns follow the time served or the year."""
    written = EXITED.fill_null(EXPORT_DATE)
    years = PEOPLE.select((written - HIRED).dt.total_days() / 365.25).to_series().to_numpy()
    table = PEOPLE.with_columns(
        pay=BASE_PAY,
        rating=pl.Series(np.where(years < 1, np.nan, RANDOM.integers(1, 6, len(years)))).fill_nan(
            None
        ),
        courses=RANDOM.poisson(years),
        level=np.array(["Junior", "Associate", "Senior"])[RANDOM.poisson(years / 3).clip(max=2)],
    )
    return checked(table.with_columns(paid_on(written)), as_of=EXPORT_DATE, **DATES)


def auc_among_new_hires(dataset, values):
    new = values_of(dataset, "hire_date") < 1
    return roc_auc_score(dataset.examples.outcome[new], np.nan_to_num(values[new]))


def test_latest_values_do_not_tell_who_stayed(latest):
    junior = values_of(latest, "level") == field_of(latest, "level").categories.index("Junior")
    unrated = np.isnan(values_of(latest, "rating"))
    for values in (junior, unrated, values_of(latest, "courses"), values_of(latest, "pay")):
        assert auc_among_new_hires(latest, values) == pytest.approx(0.5, abs=0.04)
    assert unrated[values_of(latest, "hire_date") < 0.8].mean() > 0.98


def test_latest_values_still_tell_what_does_bear_on_leaving(latest):
    assert auc_among_new_hires(latest, values_of(latest, "satisfaction")) < 0.42
