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


def test_a_bad_rating_is_named():
    with pytest.raises(InputError, match="Column goal, row 12: expected a rating from 1 to 5"):
        rated(OWN.with_columns(OWN["goal"].scatter(10, 33)))


def test_a_few_blanks_are_kept_and_too_many_cost_their_row():
    table = OWN.with_columns(
        OWN["goal"].scatter([10, 11, 12], None), OWN["logic"].scatter(10, None)
    )
    dataset = rated(table)
    assert dataset.check.steps[-1].rows == 299
    assert "more than 1 blank rating" in dataset.check.steps[-1].description
    assert np.isnan(values_of(dataset, "goal")).sum() == 2
    assert all(field.takes_blanks for field in dataset.examples.fields)


def in_words(words):
    levels = dict(enumerate(words.split(","), 1))
    return OWN.with_columns(pl.col(FOUR).replace_strict(levels))


@pytest.mark.parametrize(
    "words",
    [
        "Strongly Disagree,Disagree,Neither agree nor disagree,Agree,Strongly Agree",
        "Strongly disagree,Somewhat disagree,Neutral,Somewhat agree,Strongly agree",
        "Very dissatisfied,Dissatisfied,Neutral,Satisfied,Very satisfied",
        "Never,Rarely,Sometimes,Often,Always",
        "Never,Rarely,Sometimes,Very often,Always",
        "Unsatisfactory,Needs Improvement,Meets Expectations,Exceeds Expectations,Outstanding",
        "Does not meet expectations,Partially meets,Meets,Exceeds,Far exceeds",
        "Poor,Fair,Good,Very good,Excellent",
        "Very poor,Poor,Fair,Good,Excellent",
        "1 - Low,2,3,4,5 - High",
        "1 = Weak,2 = Patchy,3 = Solid,4 = Strong,5 = Stellar",
        "Never (5),Rarely (4),Sometimes (3),Often (2),Always (1)",
    ],
)
def test_the_usual_worded_scales_read_as_their_levels(words):
    np.testing.assert_array_equal(
        rated(in_words(words)).examples.matrix, rated(OWN).examples.matrix
    )


def test_a_scale_of_seven_words_is_stretched_and_not_observed_is_blank():
    table = in_words("Strongly disagree,Disagree,Somewhat agree,Not observed,Strongly agree")
    dataset = rated(table.with_columns(OWN.select(FOUR[1:])))
    np.testing.assert_allclose(
        np.unique(values_of(dataset, "logic")), [1, 5 / 3, 11 / 3, 5, np.nan]
    )
    assert field_of(dataset, "logic").scale == (1, 7)


def test_any_other_worded_scale_can_be_named():
    table = in_words("Novice,Learner,Competent,Adept,Master")
    with pytest.raises(InputError, match="--levels"):
        rated(table)
    scale = tuple((word,) for word in ["novice", "Learner", "competent", "adept", "master"])
    dataset = rated(table, levels=(scale,))
    np.testing.assert_array_equal(dataset.examples.matrix, rated(OWN).examples.matrix)
    assert field_of(dataset, "goal").words == scale


def test_a_count_of_years_is_no_rating():
    assert uses(rated(OWN.with_columns(gap=pl.format("{} years", "goal"))))["gap"] == "dropped"


def test_only_the_paper_recipe_removes_all_five_rows():
    table = PAPER.with_columns(PAPER[name].scatter([0, 1, 2], 5) for name in PAPER.columns[1:23])
    assert len(rated(table).examples) == 300
    assert rated(table).check.notes[0].startswith("3 rows are rated five")
    assert len(rated(table, recipe="paper").examples) == 297
