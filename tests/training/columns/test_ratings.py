import numpy as np
import polars as pl
import pytest

from staffcast.errors import InputError
from staffcast_training.synthetic import performance_table
from tests.training.tables import checked, field_of, uses, values_of

PAPER = performance_table(300, seed=0)
FOUR = ["logic", "goal", "memory", "speech"]
OWN = PAPER.select("employee_id", *FOUR, "met_goals")


def rated(frame, **options):
    return checked(frame, "performance", **options)


def test_the_papers_attributes_are_put_in_its_order_from_any_order_and_wording():
    words = dict(enumerate(["Very poor", "poor", "middle", "GOOD", "very good"], 1))
    table = PAPER.with_columns(pl.col("memory").replace_strict(words), job_level=pl.col("goal"))
    table = table.select(reversed(table.columns)).rename({"self_control": "Self Control"})
    dataset, plain = rated(table), rated(PAPER)
    names = [field.name for field in dataset.examples.fields]
    assert names == PAPER.columns[1:23]
    assert field_of(dataset, "Self Control").group == "Conscientiousness"
    assert uses(dataset)["job_level"] == "dropped"
    np.testing.assert_array_equal(dataset.examples.matrix, plain.examples.matrix)


def test_health_is_used_and_flagged():
    dataset = rated(PAPER)
    assert uses(dataset)["health"] == "input"
    assert any("health" in text and "sensitive" in text for text in dataset.check.warnings)
    assert len(rated(PAPER, drop=("Health",)).examples.fields) == 21


def test_any_four_ratings_will_do_but_not_three():
    dataset = rated(OWN.with_columns(pay=pl.int_range(300) % 9 * 1000))
    assert [(f.name, f.group) for f in dataset.examples.fields] == [(name, None) for name in FOUR]
    with pytest.raises(InputError, match=r"4 or more columns .* 3 are usable"):
        rated(OWN.drop("goal"))


@pytest.mark.parametrize(("factor", "offset"), [(2, 0), (0.2, 0), (1, -1), (20, 0)])
def test_another_scale_is_never_guessed(factor, offset):
    table = OWN.with_columns((pl.col(FOUR) * factor + offset).round(1))
    with pytest.raises(InputError, match="--scale"):
        rated(table)
    dataset = rated(table, scale={"": (factor + offset, 5 * factor + offset)})
    np.testing.assert_allclose(np.unique(dataset.examples.matrix), [1, 2, 3, 4, 5], rtol=1e-6)


def test_ratings_that_never_reach_five_need_their_scale():
    with pytest.raises(InputError, match="--scale 1-4"):
        rated(OWN.with_columns(pl.col(FOUR).clip(1, 4)))


def test_one_column_can_have_its_own_scale():
    dataset = rated(OWN.with_columns(pl.col("goal") * 2), scale={"goal": (0, 10)})
    assert values_of(dataset, "goal").min() == pytest.approx(1.8)
    assert field_of(dataset, "logic").scale is None


def test_a_bad_rating_is_named_and_a_blank_one_costs_its_row():
    with pytest.raises(InputError, match="Column goal, row 12: expected a level"):
        rated(OWN.with_columns(OWN["goal"].scatter(10, 33)))
    dataset = rated(OWN.with_columns(OWN["goal"].scatter(10, None)))
    assert dataset.check.steps[-1] == (
        "Removed 1 rows with a blank rating, most often in goal",
        299,
    )


def test_only_the_paper_recipe_removes_all_five_rows():
    table = PAPER.with_columns(PAPER[name].scatter([0, 1, 2], 5) for name in PAPER.columns[1:23])
    assert len(rated(table).examples) == 300
    assert rated(table).check.notes[0].startswith("3 rows are rated five")
    assert len(rated(table, recipe="paper").examples) == 297
