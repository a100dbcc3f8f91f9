import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from staffcast.errors import InputError
from staffcast_training.columns.check import CheckError
from staffcast_training.screening.repeats import link
from staffcast_training.synthetic import attrition_table
from tests.training.tables import ROWS, checked, cycle, staff, uses

TABLE = attrition_table(300, seed=0)


@settings(max_examples=8)
@given(st.integers(0, 99), st.sampled_from([str.upper, str.lower]), st.booleans())
def test_row_order_letter_case_and_decimal_marks_change_nothing(seed, recase, commas):
    saved = TABLE.cast(pl.String).sample(fraction=1, shuffle=True, seed=seed).rename(recase)
    saved = saved.select(pl.all().map_elements(recase, pl.String))
    saved = saved.select(pl.all().str.replace(".", "," if commas else ".", literal=True))
    first, second = checked(TABLE), checked(saved)
    assert list(uses(first).values()) == list(uses(second).values())
    for part in ("matrix", "outcome", "groups"):
        np.testing.assert_array_equal(getattr(first.examples, part), getattr(second.examples, part))


def test_repeated_rows_are_counted_and_removed():
    table = TABLE.drop("employee_id")
    shouted = table.head(40).with_columns(pl.col("department").str.to_uppercase())
    dataset = checked(pl.concat([table, shouted]))
    assert dataset.check.steps == [("Read from the file", 340), ("Removed 40 repeated rows", 300)]


def test_people_who_share_a_profile_are_kept_on_one_side():
    twins = TABLE.with_columns(pl.col("employee_id") + "b")
    dataset = checked(pl.concat([TABLE, twins]))
    train, test = dataset.split(seed=3)
    profiles = [row.tobytes() for row in dataset.examples.matrix]
    assert (len(train), len(test)) == (480, 120)
    assert not {profiles[row] for row in train} & {profiles[row] for row in test}


def test_one_persons_rows_are_kept_on_one_side():
    second_jobs = TABLE.with_columns(pl.col("salary") + 1)
    table = pl.concat([TABLE, second_jobs]).with_columns(who="employee_id")
    dataset = checked(table, audit=("who",))
    train, test = dataset.split(seed=0)
    assert not set(dataset.audit["who"][train]) & set(dataset.audit["who"][test])


@given(st.lists(st.tuples(st.integers(0, 15), st.integers(0, 15)), min_size=1, max_size=30))
def test_groups_are_the_connected_components(pairs):
    profiles, people = np.array(pairs).T
    near = (profiles[:, None] == profiles) | (people[:, None] == people)
    groups = link(profiles, people)
    reachable = np.linalg.matrix_power(near, len(pairs))
    np.testing.assert_array_equal(groups[:, None] == groups, reachable)


def test_rows_without_an_outcome_are_removed():
    assert len(checked(staff(left=cycle(1, 0, 0, None, 0))).examples) == ROWS * 4 / 5


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (staff().head(12), "Too few rows: 12 are usable, and a model needs 50"),
        (staff().head(0), "Too few rows: 0"),
        (staff(left=cycle(1, *[0] * 99)), "4 people have the positive one and 396 the other"),
        (staff(left=cycle(0)), "one outcome at most"),
        (staff().drop("satisfaction"), "3 distinct profiles"),
        (staff().drop("satisfaction", "team"), "No column is left"),
    ],
)
def test_too_little_data_is_refused_with_the_numbers(table, message):
    with pytest.raises(CheckError, match=message) as error:
        checked(table)
    assert error.value.check.rows == table.height


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop": ("satisfacton",)}, "--drop: .* Did you mean satisfaction?"),
        ({"target": "zzz"}, "The columns are employee_id, satisfaction"),
        ({"target": None}, "--target COL"),
        ({"drop": ("team",), "allow": ("Team",)}, "both --drop and --allow"),
        ({"horizon": 6}, "--horizon applies to attrition from dates"),
        ({"exited": "team"}, "--exited needs --hired"),
    ],
)
def test_mistaken_options_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        checked(staff(), **options)
