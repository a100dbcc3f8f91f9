from datetime import date

import numpy as np
import pytest

from staffcast.errors import InputError
from staffcast.values.horizons import add_months, read_horizon


def test_spans_are_whole_months():
    assert [read_horizon(text) for text in ("6m", " 2 Years", "1 month")] == [6, 24, 1]


@pytest.mark.parametrize("text", ["0m", "11y", "6", "90d"])
def test_other_spans_are_refused(text):
    with pytest.raises(InputError, match="--horizon"):
        read_horizon(text)


def test_a_date_and_an_array_agree_on_a_month_later():
    days = [date(2024, 1, 30), date(2023, 2, 28), date(2024, 12, 15)]
    later = [date(2024, 2, 29), date(2023, 3, 31), date(2025, 1, 15)]
    assert [add_months(day, 1) for day in days] == later
    assert add_months(np.array(days, "datetime64[D]"), 1).tolist() == later
