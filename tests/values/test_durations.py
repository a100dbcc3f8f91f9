from datetime import date

import pytest

from staffcast.schema.fields import Context, Number, Tenure
from staffcast.values.durations import is_duration, read_duration


@pytest.mark.parametrize(
    "text",
    [
        *("2 year(s), 6 month(s), 0 day(s)", "2 Years and 6 Months", "2y 6m", "2y6m", "P2Y6M"),
        *("2 yrs., 6 mos.", "2.5 years", "2,5 Jahre", "30 months", "2 años y 6 meses", "2年6ヶ月"),
        *("913 days", "913 days 00:00:00", "130 weeks 3 days", "2 года 6 месяцев", "2년 6개월"),
    ],
)
def test_spellings_of_two_and_a_half_years(text):
    assert read_duration(text, "years") == pytest.approx(2.5, abs=0.001)


@pytest.mark.parametrize(
    "text", ["1-2 years", "10+ years", "< 1 year", "3 cats", "12", "2 years ago", "2019年3月26日"]
)
def test_a_band_or_a_date_is_no_length(text):
    assert not is_duration(text)


def test_fields_take_a_length_in_any_unit_or_a_number_in_their_own():
    context, named = Context(date(2024, 1, 1)), {"name": "a", "header": "a", "low": 0, "high": 99}
    months = Number(**named, unit="months")
    assert [months.read(value, context) for value in ("1 year 6 months", 18, "18")] == [18] * 3
    assert Tenure(**named).read("18 months", context) == 1.5
