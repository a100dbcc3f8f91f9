from datetime import date

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from staffcast.schema.columns import encode_column
from staffcast.schema.fields import Category, Context, Flag, Number, Rating, Tenure
from staffcast.values.dates import date_orders
from staffcast.values.numbers import decimal_mark
from staffcast.values.words import UnreadableError

TODAY = date(2024, 1, 1)
NAMED = {"name": "x", "header": "X"}
HIRED = Tenure(**NAMED, low=0, high=20, order="month-first")
FIELDS = st.sampled_from(
    [
        Rating(**NAMED),
        Rating(**NAMED, scale=(0, 10)),
        Flag(**NAMED),
        Category(**NAMED, categories=("1", "02", "Sales", "true")),
        HIRED,
        Number(**NAMED, low=0, high=90_000, whole=True),
        Number(**NAMED, low=0, high=5000, decimal=","),
        Number(**NAMED, low=0, high=5, decimal="."),
        Number(**NAMED, low=0, high=0.4, percent=True),
    ]
)
CELLS = st.one_of(
    st.none(),
    st.sampled_from(["Sales", " sales", "Yes", "false", "good", "nan", "inf", "1e3", "1_0", "+1"]),
    st.from_regex(
        r"[$(-]?[0-9]{1,3}([.,][0-9]{3}){0,2}([.,][0-9]{1,2})?(%|\)| EUR)?", fullmatch=True
    ),
    st.text("0123.,- e", max_size=6),
    st.builds(date.strftime, st.dates(date(1899, 1, 1)), st.sampled_from(["%F", "%d/%m/%Y", "%D"])),
)


def assert_agrees(field, values, column, context):
    numbers, messages = encode_column(field, column, TODAY)
    for row, value in enumerate(values):
        try:
            expected = np.float32(field.read(value, context))
        except UnreadableError:
            assert row in messages
        else:
            assert row not in messages
            np.testing.assert_equal(numbers[row] + 0, expected + 0)


@settings(max_examples=300)
@given(FIELDS, st.lists(CELLS, max_size=8))
def test_a_column_of_text_reads_as_its_cells_do(field, cells):
    texts = [cell for cell in cells if cell]
    orders = date_orders(texts)
    context = Context(
        TODAY, decimal_mark(texts), "mixed" if len(orders) > 1 else min(orders or [None])
    )
    assert_agrees(field, cells, pl.Series(cells, dtype=pl.String), context)


@given(FIELDS, st.lists(st.floats() | st.sampled_from([1.0, 2.0, 1.234, 43864.0, None])))
def test_a_column_of_numbers_reads_as_its_numbers_do(field, values):
    assert_agrees(field, values, pl.Series(values, dtype=pl.Float64), Context(TODAY))


def test_a_column_proves_its_own_mark():
    field = Number(**NAMED, low=0, high=5000)
    assert encode_column(field, pl.Series(["1.250", "2,5"]), TODAY)[0].tolist() == [1250, 2.5]
    assert encode_column(field, pl.Series(["1.250", "2.5"]), TODAY)[0].tolist() == [1.25, 2.5]


def test_a_column_that_contradicts_the_saved_order_is_believed():
    years, _ = encode_column(HIRED, pl.Series(["01/12/2023", "25/12/2023"]), TODAY)
    assert (years * 365.25).round().tolist() == [31, 7]


def test_a_column_with_both_orders_settles_nothing():
    _, messages = encode_column(HIRED, pl.Series(["01/12/2023", "25/12/2023", "12/25/2023"]), TODAY)
    assert list(messages) == [0]
