"""Attrition from dates, against workforces whose true risk is known."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from staffcast.errors import InputError
from staffcast.schema.fields import Context
from staffcast.values.horizons import add_months
from staffcast_training.synthetic import EXPORT_DATE, dated_table, true_risk
from tests.training.tables import checked, field_of, uses, values_of

DATES = {"hired": "hire_date", "exited": "exit_date"}
WORKFORCE = dated_table(20_000, seed=0)
SMALL = WORKFORCE.head(1500)
HIRED, EXITED, DAY = pl.col("hire_date"), pl.col("exit_date"), pl.col("day")


def snapshots(people, days):
    rows = people.join(pl.DataFrame({"day": days}), how="cross")
    return rows.filter(HIRED <= DAY, EXITED.is_null() | (EXITED > DAY))


YEARLY = snapshots(SMALL, [date(year, 12, 31) for year in range(2019, 2026)])


def truth(dataset, years=1):
    ids = dataset.audit.select(pl.col("employee_id"))
    people = ids.join(WORKFORCE, on="employee_id", maintain_order="left")
    return true_risk(people, values_of(dataset, "hire_date").astype(float), years)


def from_dates(table, **options):
    return checked(table, **{"id": "employee_id", "audit": ("employee_id",)} | DATES | options)


def labelled(dataset):
    """Each example as (id, tenure, outcome), in a fixed order."""
    ids, outcome = dataset.audit["employee_id"], dataset.examples.outcome.tolist()
    return sorted(zip(ids, values_of(dataset, "hire_date").tolist(), outcome, strict=True))


@pytest.mark.parametrize("months", [12, 6])
def test_a_model_of_the_labels_matches_the_true_risk(months):
    dataset = from_dates(WORKFORCE, horizon=months)
    risk, (train, test) = truth(dataset, months / 12), dataset.split(seed=0)
    logit = np.log(risk / (1 - risk + 1e-9))[:, None]
    model = LogisticRegression().fit(logit[train], dataset.examples.outcome[train])
    assert np.abs(model.predict_proba(logit[test])[:, 1] - risk[test]).mean() < 0.004
    # New hires' windows are the likeliest to be unfinished, and old hands' to be deleted.
    tenure = values_of(dataset, "hire_date")
    for rows in (tenure < 1, tenure > 8, test):
        assert dataset.examples.outcome[rows].mean() == pytest.approx(risk[rows].mean(), rel=0.07)
    assert (dataset.horizon_months, dataset.outcome[-9:].strip()) == (months, f"{months} months")


def test_snapshots_give_the_same_labels_with_or_without_exit_dates():
    expected = labelled(
        from_dates(SMALL.filter(EXITED.fill_null(EXPORT_DATE).dt.year() > 2019), as_of=EXPORT_DATE)
    )
    assert labelled(from_dates(YEARLY, snapshot_date="day")) == expected
    assert (
        labelled(from_dates(YEARLY.drop("exit_date"), exited=None, snapshot_date="day")) == expected
    )


def test_as_of_finishes_the_last_snapshots_window():
    earlier = YEARLY.filter(DAY.lt(EXPORT_DATE))
    dataset = from_dates(earlier, snapshot_date="day", as_of=EXPORT_DATE)
    assert labelled(dataset) == labelled(from_dates(YEARLY, snapshot_date="day"))


def test_a_leavers_extra_last_row_is_not_predicted_from():
    last_rows = SMALL.filter(EXITED.dt.year() > 2019).with_columns(day=EXITED.dt.month_start())
    dataset = from_dates(pl.concat([YEARLY, last_rows]), snapshot_date="day")
    assert labelled(dataset) == labelled(from_dates(YEARLY, snapshot_date="day"))


def test_no_label_reaches_across_the_cut():
    quarters = pl.date_range(date(2021, 1, 15), EXPORT_DATE, "3mo", eager=True)
    table = snapshots(SMALL, quarters).with_columns(when="day")
    dataset = from_dates(table, snapshot_date="day", audit=("when",))
    days, (train, test) = dataset.audit["when"].str.to_date(), dataset.split(seed=0)
    assert days[train].dt.offset_by("12mo").max() == days[test].min()
    assert days.max() == date(2024, 10, 15)  # later windows had not ended
    assert len(train) + len(test) < len(days)


def test_an_exit_after_the_export_day_is_not_counted():
    cut = date(2023, 12, 31)
    earlier = SMALL.filter(cut >= HIRED).with_columns(pl.when(cut >= EXITED).then(EXITED))
    assert labelled(from_dates(SMALL, as_of=cut)) == labelled(from_dates(earlier, as_of=cut))


def test_a_notice_period_does_not_move_the_export_day():
    table = SMALL.with_columns(SMALL["exit_date"].scatter(0, date(2026, 5, 1)))
    assert "complete up to 2025-12" in from_dates(table).check.notes[0]


def test_years_whose_leavers_were_deleted_are_not_learned_from():
    kept = EXITED.is_null() | (EXITED.dt.year() > 2021) | (pl.int_range(pl.len()) % 20 == 0)
    dataset = from_dates(WORKFORCE.head(6000).filter(kept), as_of=EXPORT_DATE)
    assert dataset.examples.outcome.mean() == pytest.approx(truth(dataset).mean(), rel=0.07)


def test_a_change_of_job_is_not_an_exit_but_a_rehire_follows_one():
    change = date(2022, 3, 31)
    moves = (change > HIRED) & EXITED.is_null()
    before = SMALL.filter(moves).with_columns(exit_date=change)

    def with_next_job_after(days):
        next_hire = pl.when(moves).then(change + timedelta(days)).otherwise(HIRED)
        return from_dates(
            pl.concat([SMALL.with_columns(hire_date=next_hire), before]), as_of=EXPORT_DATE
        )

    unbroken = from_dates(SMALL, as_of=EXPORT_DATE)
    assert labelled(with_next_job_after(1)) == labelled(unbroken)
    rehired = with_next_job_after(90).examples.outcome.sum()
    assert rehired > unbroken.examples.outcome.sum() + 0.9 * before.height


def test_only_the_named_exit_reasons_count():
    why = pl.when(EXITED.is_not_null()).then(
        pl.col("remote").replace({"yes": "Retired", "no": "Quit"})
    )
    table = SMALL.with_columns(why=why)
    with pytest.raises(InputError, match=r"why holds 'Quit', 'Retired'.* --resignation"):
        from_dates(table, exit_reason="why")
    dataset = from_dates(table, exit_reason="why", resignation=("quit",))
    remote = values_of(dataset, "remote") == 1
    assert remote.any()
    assert not dataset.examples.outcome[remote].any()
    assert dataset.outcome == "the person resigns within 12 months"


def test_a_caller_can_send_a_hire_date():
    dataset = from_dates(SMALL)
    tenure = field_of(dataset, "hire_date")
    assert tenure.read("2020-01-01", Context(date(2024, 1, 1))) == pytest.approx(4)
    assert any("one row a person" in warning for warning in dataset.check.warnings)


def test_columns_measured_to_the_exit_are_left_out():
    served = (EXITED.fill_null(EXPORT_DATE) - HIRED).dt.total_days()
    table = SMALL.with_columns(
        x1=served // 30,
        x2=HIRED.dt.year(),
        years_in_role=served // 365 % 3,
        desk=pl.when(EXITED.is_null()).then("office"),
    )
    found = uses(from_dates(table))
    assert {found[name] for name in ("x1", "x2", "years_in_role", "desk")} == {"dropped"}
    assert found["satisfaction"] == "input"


def test_snapshots_without_their_date_option_are_refused():
    with pytest.raises(InputError, match="--snapshot-date 'day'"):
        from_dates(YEARLY)


def test_too_short_a_history_is_refused():
    table = SMALL.filter(EXITED.is_null() | (date(2024, 6, 1) < EXITED))
    with pytest.raises(InputError, match=r"needs about 24 months .* --horizon 6m"):
        from_dates(table)
    assert from_dates(table, horizon=6).horizon_months == 6


MONTHLY = snapshots(SMALL, pl.date_range(date(2023, 1, 1), EXPORT_DATE, "1mo", eager=True))


def test_an_unclear_date_order_is_asked_for():
    table = MONTHLY.with_columns(DAY.dt.strftime("%m/%d/%Y"))
    with pytest.raises(InputError, match=r"In day, .* --date-order"):
        from_dates(table, snapshot_date="day")
    dataset = from_dates(table, snapshot_date="day", date_order={"": "month-first"})
    assert labelled(dataset) == labelled(from_dates(MONTHLY, snapshot_date="day"))


def test_dates_that_a_spreadsheet_swapped_are_noticed():
    day_first, month_first = HIRED.dt.strftime("%d-%m-%Y"), HIRED.dt.strftime("%m-%d-%Y")
    table = MONTHLY.with_columns(
        pl.when(HIRED.dt.day() > 12).then(day_first).otherwise(month_first)
    )
    with pytest.raises(InputError, match="--date-order 'hire_date=month-first'"):
        from_dates(table, snapshot_date="day")
    dataset = from_dates(table, snapshot_date="day", date_order={"hire_date": "month-first"})
    assert labelled(dataset) == labelled(from_dates(MONTHLY, snapshot_date="day"))


def test_a_row_for_a_whole_month_is_taken_as_of_its_end():
    people = SMALL.filter(EXITED.dt.day().ne_missing(1))
    firsts = MONTHLY["day"].unique()
    table = snapshots(people, firsts)
    table = table.with_columns(pl.when(EXITED.le(DAY.dt.month_end())).then(EXITED))
    ends = snapshots(people, firsts.dt.month_end()).filter(HIRED.le(DAY.dt.month_start()))
    dataset, expected = (from_dates(rows, snapshot_date="day") for rows in (table, ends))
    assert labelled(dataset) == labelled(expected)


def test_people_who_drop_out_without_an_exit_date_have_not_stayed():
    def without_exits_of(ending):
        lost = pl.col("employee_id").str.contains(f"{ending}$")
        return from_dates(YEARLY.with_columns(pl.when(~lost).then(EXITED)), snapshot_date="day")

    few, whole = without_exits_of("0"), without_exits_of("nobody")
    assert set(labelled(few)) < set(labelled(whole))
    assert any("drop out" in warning for warning in few.check.warnings)
    with pytest.raises(InputError, match="leave out --exited"):
        without_exits_of("[0-6]")


@given(st.dates(date(1990, 1, 1), date(2040, 1, 1)), st.integers(-120, 120))
def test_adding_months_agrees_with_polars_and_keeps_month_ends(day, months):
    expected = pl.Series([day]).dt.offset_by(f"{months}mo")
    if (day + timedelta(1)).day == 1:
        expected = expected.dt.month_end()
    assert add_months(np.datetime64(day), months) == np.datetime64(expected[0])


def test_an_exit_before_the_hire_ended_an_earlier_job():
    old_exit = pl.when(EXITED.is_null() & (pl.int_range(pl.len()) % 9 == 0)).then(
        HIRED - timedelta(99)
    )
    rehired = from_dates(SMALL.with_columns(EXITED.fill_null(old_exit)))
    assert labelled(rehired) == labelled(from_dates(SMALL))
    assert len(rehired.current.matrix) == len(from_dates(SMALL).current.matrix)


def test_someone_who_left_and_came_back_between_rosters_left_once_and_is_employed_again():
    left, back = date(2022, 3, 1), date(2022, 9, 1)
    movers = EXITED.is_null() & (date(2021, 1, 1) > HIRED)
    table = YEARLY.with_columns(
        exit_date=pl.when(movers & (left > DAY)).then(left).otherwise(EXITED),
        hire_date=pl.when(movers & (left < DAY)).then(back).otherwise(HIRED),
    )
    moved, plain = (from_dates(rows, snapshot_date="day").examples for rows in (table, YEARLY))
    assert len(moved) == len(plain)
    assert moved.outcome.sum() == plain.outcome.sum() + SMALL.filter(movers).height


def test_leavers_without_an_exit_date_are_named_and_do_not_lower_the_rate():
    table = WORKFORCE.head(4000).with_columns(
        status=pl.when(EXITED.is_null()).then(pl.lit("Active")).otherwise(pl.lit("Terminated"))
    )
    undated = table.with_columns(pl.when(pl.int_range(pl.len()) % 2 == 0).then(EXITED))
    lost = table["exit_date"].count() - undated["exit_date"].count()
    found, whole = (from_dates(rows, as_of=EXPORT_DATE) for rows in (undated, table))
    assert any(f"{lost:,} people marked as terminated" in text for text in found.check.warnings)
    assert len(found.current.matrix) == table["exit_date"].null_count()
    assert found.examples.outcome.mean() == pytest.approx(whole.examples.outcome.mean(), rel=0.05)
    with pytest.raises(InputError, match="Fill in their exit dates"):
        from_dates(table.with_columns(pl.when(pl.int_range(pl.len()) % 9 == 0).then(EXITED)))


def test_a_roster_that_keeps_its_leavers_gives_the_same_labels():
    everyone = SMALL.join(YEARLY.select(DAY.unique()), how="cross").filter(HIRED <= DAY)
    status = pl.when(EXITED <= DAY).then(pl.lit("Terminated")).otherwise(pl.lit("Active"))
    kept = everyone.with_columns(status=status).drop("exit_date")
    expected = from_dates(YEARLY, snapshot_date="day")
    assert labelled(from_dates(kept, exited=None, snapshot_date="day")) == labelled(expected)


def test_recent_leavers_who_are_missing_are_noticed_and_not_learnt_from():
    kept = EXITED.is_null() | (EXITED.dt.year() < 2024) | (pl.int_range(pl.len()) % 10 == 0)
    dataset = from_dates(SMALL.filter(kept))
    assert any("Recent exits collapse" in warning for warning in dataset.check.warnings)
    assert dataset.examples.windows.ends.max() < np.datetime64("2024-03-01")
    vouched = from_dates(SMALL.filter(kept), as_of=EXPORT_DATE)
    assert vouched.examples.windows.ends.max() == np.datetime64(EXPORT_DATE)


def test_a_workforce_that_leaves_in_one_month_of_the_year_has_not_collapsed():
    in_february = SMALL.with_columns(exit_date=pl.date(EXITED.dt.year() + 1, 2, 15))
    dataset = from_dates(in_february.with_columns(pl.when(EXITED <= EXPORT_DATE).then(EXITED)))
    assert not any("collapse" in warning for warning in dataset.check.warnings)


@pytest.mark.parametrize(("exited", "months"), [(None, [9, 14]), ("exit_date", [9, 12])])
def test_three_uneven_rosters_give_windows_of_their_real_length(exited, months):
    days = [date(2023, 1, 31), date(2023, 10, 31), date(2024, 12, 31)]
    table = snapshots(SMALL, days).drop([] if exited else "exit_date")
    dataset = from_dates(table, exited=exited, snapshot_date="day")
    windows = dataset.examples.windows
    for day, length in zip(days, months, strict=False):
        own = windows.days == np.datetime64(day)
        leavers = snapshots(SMALL, [day]).filter(add_months(day, length) >= EXITED)
        assert windows.left[own].sum() == leavers.height
        assert windows.lengths[own] * 12 == pytest.approx(length, abs=0.1)


def test_yearly_rosters_without_exit_dates_cannot_label_half_a_year():
    with pytest.raises(InputError, match="Use --horizon 12m"):
        from_dates(YEARLY.drop("exit_date"), exited=None, snapshot_date="day", horizon=6)


def test_the_order_of_each_date_column_is_saved():
    table = SMALL.with_columns(HIRED.dt.strftime("%d/%m/%Y"), EXITED.dt.strftime("%m/%d/%Y"))
    orders = from_dates(table).reading.date_orders
    assert orders == {"hire_date": "day-first", "exit_date": "month-first"}
