from datetime import date

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from staffcast.values.date_columns import read_dates
from staffcast.values.dates import AmbiguousDateError, date_orders, read_date
from staffcast.values.words import UnreadableError


@pytest.mark.parametrize(
    "value",
    [
        *("2020-02-03", "2020/2/3", "20200203", 20200203, "2020-02-03T00:00:00+01:00"),
        *("2020-02-03-08:00", "2020-02-03+0100", "2020-02-03Z", "2020年2月3日", "2020. 02. 03."),
        *(43864, "43864.5", "/Date(1580688000000)/", "1580688000000", "1580688000"),
        *("3-Feb-20", "03FEB2020", "February 3rd, 2020", "Monday, February 3, 2020", "2020-Feb-03"),
        *("3 févr. 2020", "3. Februar 2020", "3 de febrero de 2020", "3 febbraio 2020"),
    ],
)
def test_spellings_of_one_day(value):
    assert read_date(value) == date(2020, 2, 3)


@pytest.mark.parametrize(
    "value",
    [
        None,
        False,
        "N/A",
        "0000-00-00",
        "9999-12-31 23:59:59",
        *("1/1/1900", "1/0/1900", "1753-01-01", "1899-12-30", "2099-12-31", "31-DEC-4712"),
        "/Date(253402214400000)/",
    ],
)
def test_ways_of_saying_no_date(value):
    assert read_date(value) is None


@pytest.mark.parametrize(
    "value", ["2021-02-29", "13/13/2020", "3 jui 2020", "2015", "soon", True, "99999999999999"]
)
def test_what_is_no_date_is_refused_without_being_quoted(value):
    with pytest.raises(UnreadableError, match="expected a date") as error:
        read_date(value)
    assert str(value) not in str(error.value)


@pytest.mark.parametrize("value", ["2201-01-01", "2201-12-31", "1850-01-01", "15/06/1850"])
def test_an_impossible_year_is_an_error_and_not_a_blank(value):
    with pytest.raises(UnreadableError, match="from 1901 to 2098"):
        read_date(value)


@pytest.mark.parametrize("dtype", [pl.String, pl.Date, pl.Datetime])
def test_a_column_reads_as_its_cells_do(dtype):
    day = date(2020, 2, 3)
    cells = pl.Series([day, None, date(9999, 12, 31), date(2201, 5, 5), day]).cast(dtype)
    days, problems = read_dates(cells, None)
    assert (days.to_list(), list(problems)) == ([day, None, None, None, day], [3])


def test_day_and_month_are_never_guessed():
    with pytest.raises(AmbiguousDateError):
        read_date("03/04/2020")
    assert read_date("03/04/2020", "month-first") == date(2020, 3, 4)
    assert read_date("25/04/2020", "month-first") == date(2020, 4, 25)
    assert date_orders(["03/04/2020", "25/04/2020", "4/25/20"]) == {"day-first", "month-first"}


@given(
    st.dates(date(1930, 1, 1), date(2090, 1, 1)),
    st.sampled_from(["%d.%m.%Y", "%d/%m/%Y %H:%M", "%Y%m%d", "%d %B %Y", "%b %d, %Y"]),
)
def test_any_day_reads_back(day, spelling):
    assert read_date(day.strftime(spelling), "day-first") == day
