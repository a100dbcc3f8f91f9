import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from staffcast.errors import InputError
from staffcast.schema.fields import Category, Flag, Number
from staffcast.values.words import header_key
from staffcast_training.columns.infer import enclosing_range, with_names
from tests.training.tables import ROWS, checked, cycle, field_of, staff, uses, values_of


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["Oui", "NON", "non"], Flag, [0, 1]),
        (["false"] * 6 + ["true"], Flag, [0, 1]),
        (["1,5", "2", "1.200,25"], Number, [1.5, 2, 1200.25]),
        (["$92,368", "$45,703", "$900"], Number, [900, 45703, 92368]),
        (["11 %", "0", "7%"], Number, [0, 0.07, 0.11]),
        (["3", "false", "N/A", "4", "4"], Number, [3, 4, np.nan]),
        (["1", "2", "3+"], Category, [0, 1, 2]),
        (["N", "F", "T"], Category, [0, 1, 2]),
        (["007", "012", "100"], Category, [0, 1, 2]),
    ],
)
def test_a_column_is_read_as_what_it_holds(cells, kind, values):
    dataset = checked(staff(thing=cycle(*cells)))
    assert isinstance(field_of(dataset, "thing"), kind)
    np.testing.assert_allclose(np.unique(values_of(dataset, "thing")), values, rtol=1e-6)


def test_a_few_bad_cells_are_named_by_row_and_column():
    hours = [str(30 + row % 15) for row in range(ROWS)]
    hours[7] = hours[300] = "see note"
    with pytest.raises(InputError, match="Column hours, rows 9, 302: expected a number") as error:
        checked(staff(hours=hours))
    assert "see note" not in str(error.value)
    assert isinstance(field_of(checked(staff(hours=hours), category=("hours",)), "hours"), Category)


def test_points_among_percentages_are_not_read_as_fractions():
    with pytest.raises(InputError, match=r"Column bonus, row 2: .*percentage"):
        checked(staff(bonus=["15", *cycle("10%", "20%", "5%")[1:]]))


def test_an_unclear_decimal_mark_is_asked_for():
    table = staff(sold=cycle("1,234", "2,500", "900")).drop("satisfaction")
    with pytest.raises(InputError, match=r"In sold, .* --decimal"):
        checked(table)
    table = table.with_columns(shift=np.arange(ROWS) % 17)
    assert values_of(checked(table, decimal={"": "."}), "sold").max() == 2500
    assert values_of(checked(table, decimal={"sold": ","}), "sold").min() == np.float32(1.234)


def test_other_columns_settle_the_decimal_mark():
    assert values_of(checked(staff(sold=cycle("1,234", "2,500", "900"))), "sold").max() == 2500


def test_a_category_of_few_people_is_pooled_however_many_rows_they_have():
    table = staff(
        employee_id=["chief"] * 8 + [f"E{row}" for row in range(8, ROWS)],
        title=["CEO"] * 8 + cycle("clerk", "Analyst", "ANALYST", "Analyst", "clerk")[8:],
    )
    dataset = checked(table)
    assert field_of(dataset, "title").categories == ("Analyst", "clerk")
    assert (values_of(dataset, "title") == 2).sum() == 8


def test_free_text_is_left_out():
    assert uses(checked(staff(notes=[f"note {row}" for row in range(ROWS)])))["notes"] == "dropped"


@given(st.lists(st.integers(-(10**6), 10**6), min_size=2, unique=True), st.integers(-4, 4))
def test_a_range_encloses_the_values_and_names_none(numbers, power):
    values = (np.array(numbers) * 10.0**power).astype(np.float32)
    low, high = enclosing_range(values)
    assert low < values.min() or low == values.min() == 0
    assert high > values.max() or high == values.max() == 0


@given(st.lists(st.text("aA _%2", max_size=4) | st.just("Employee ID"), unique=True))
def test_names_cannot_be_mistaken_for_each_other(headers):
    fields = with_names([Flag(name=header, header=header) for header in headers])
    keys = [header_key(field.name) for field in fields]
    assert len({field.name for field in fields}) == len(fields)
    assert not {"", "employeeid"} & set(keys)
    assert all(f.name == f.header or f.name not in headers for f in fields)
