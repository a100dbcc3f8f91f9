import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from staffcast_training.synthetic import attrition_table
from tests.training.tables import checked


def coarse_table(seed, rows=1500):
    """No id, and columns that go together, as answers to a survey do."""
    rng = np.random.default_rng(seed)
    mood = rng.normal(size=rows)
    answers = {
        f"q{number}": (3 + mood + rng.normal(0, 0.4, rows)).round().clip(1, 5)
        for number in range(rng.integers(4, 10))
    }
    return pl.DataFrame(answers | {"left": rng.random(rows) < 0.2})


@settings(max_examples=6, derandomize=True, deadline=None)
@given(st.integers(0, 999))
def test_people_who_look_alike_are_all_kept(seed):
    table = coarse_table(seed)
    assert table.n_unique() < table.height
    dataset = checked(table)
    assert dataset.check.rows_used == table.height
    assert dataset.examples.outcome.sum() == table["left"].sum()


def test_equal_rows_with_an_id_are_one_person_however_coarse_the_rest():
    table = coarse_table(0).with_row_index("employee_id")
    assert checked(pl.concat([table, table.head(200)])).check.rows_used == table.height


def test_rows_without_their_id_are_not_one_person():
    table = coarse_table(0).with_row_index("employee_id")
    blanked = table.with_columns(pl.when(pl.col("employee_id") < 500).then("employee_id"))
    assert checked(blanked).check.rows_used == table.height


def test_rows_too_alike_for_chance_are_copies():
    table = attrition_table(300, seed=0).drop("employee_id")
    assert checked(pl.concat([table, table.head(3)])).check.rows_used == 300
