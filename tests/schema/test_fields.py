import math
from dataclasses import replace
from datetime import date

import pytest

from staffcast.schema.fields import Category, Context, Flag, Number, Rating, Tenure
from staffcast.values.words import UnreadableError

ALONE = Context(date(2024, 1, 1))
NAMED = {"name": "x", "header": "X"}
SALARY = Number(**NAMED, low=20_000, high=120_000, whole=True)
BONUS = Number(**NAMED, low=0, high=9000, whole=True, decimal=".")
SCORE = Number(**NAMED, low=0, high=5, decimal=".")
SHARE = Number(**NAMED, low=0, high=0.4, percent=True)
GRADE = Category(**NAMED, categories=("01", "2", "3.1", "3.10", "NA", "Women's wear"))
HIRED = Tenure(**NAMED, low=0, high=20, order="month-first")


@pytest.mark.parametrize(
    ("field", "value", "number"),
    [
        (Rating(**NAMED), " Very-Good ", 5),
        (Rating(**NAMED), "4,000", 4),
        (Rating(**NAMED, scale=(0, 1)), "0,5", 3),
        (SALARY, "$92,368 ", 92_368),
        (SALARY, "45.000", 45_000),
        (BONUS, "4.500", 4500),
        (BONUS, "4,000", 4000),
        (SCORE, "1.234", 1.234),
        (replace(SCORE, decimal=None), "1,234", 1.234),
        (SHARE, "11 %", 0.11),
        (SHARE, 0.11, 0.11),
        (Number(**NAMED, low=0.7, high=1.3), "95%", 0.95),
        (Number(**NAMED, low=11, high=25, whole=True), "11%", 11),
        (Flag(**NAMED), "Oui", 1),
        (Flag(**NAMED), "0,00", 0),
        (Flag(**NAMED), False, 0),
        *[(GRADE, one, 0) for one in ("01", "1", 1, 1.0, "1.0")],
        (GRADE, "3.10", 3),
        (GRADE, "3.100", GRADE.unseen),
        (GRADE, True, GRADE.unseen),
        (GRADE, "NA", 4),
        (GRADE, "WOMEN\N{RIGHT SINGLE QUOTATION MARK}S  wear", 5),
        (HIRED, "2,125", 2.125),
        (HIRED, "12/01/2023", 31 / 365.25),
    ],
)
def test_what_a_value_means(field, value, number):
    assert field.read(value, ALONE) == pytest.approx(number)


@pytest.mark.parametrize("field", [SALARY, SHARE, Flag(**NAMED), GRADE, HIRED])
@pytest.mark.parametrize("value", [None, "", " n/a ", math.nan])
def test_blanks(field, value):
    assert math.isnan(field.read(value, ALONE))


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        *[(Rating(**NAMED), value, "from 1 to 5") for value in (0, 7, True, "3%", "fair")],
        (Rating(**NAMED), None, "takes no blanks"),
        (SALARY, True, "expected a number"),
        (SALARY, "1e99", "finite"),
        (SCORE, "1,234", "decimals or thousands"),
        (BONUS, "4.000", "decimals or thousands"),
        (Number(**NAMED, low=0, high=5000), "1.234", "decimals or thousands"),
        (SCORE, "3%", "no % sign in training"),
        (SHARE, 11, "add a % sign"),
        (SHARE, "50", "add a % sign"),
        (Flag(**NAMED), 2, "yes or no"),
        (HIRED, -100, "date"),
        (replace(HIRED, order=None), "12/01/2023", "day or the month"),
    ],
)
def test_what_is_refused(field, value, cause):
    with pytest.raises(UnreadableError, match=cause):
        field.read(value, ALONE)
