from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from staffcast.values.dates import AmbiguousDateError, date_orders, read_date
from staffcast.values.words import UnreadableError


@pytest.mark.parametrize(
    "value",
    [
        *("2020-02-03", "2020/2/3", "20200203", 20200203, "2020-02-03T00:00:00+01:00"),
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
        "1/1/1900",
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
