import numpy as np
import polars as pl
import pytest

from staffcast.errors import InputError
from staffcast_training.synthetic import performance_table
from tests.training.tables import checked, uses

FOUR = ["logic", "goal", "memory", "speech"]
PEOPLE = performance_table(200, seed=0).select("employee_id", pl.col(FOUR).clip(1, 4), "met_goals")
SCALE = {"": (1, 5)}


def rated(frame, **options):
    return checked(frame, "performance", scale=SCALE, **options)


def by(header="Source", **extras):
    """A row for each kind of rater, who marks this many levels above the truth."""
    return pl.concat(
        PEOPLE.with_columns(pl.col(FOUR) + float(extra), pl.lit(kind).alias(header))
        for kind, extra in extras.items()
    )


def test_raters_are_averaged_with_an_allowance_for_those_who_mark_high():
    dataset = rated(by(Self=1, Manager=0, Peer=0.5))
    assert dataset.reading.raters.header == "Source"
    assert dataset.reading.raters.leniency == {"manager": 0, "peer": 0.5, "self": 1}
    assert uses(dataset)["Source"] == "dropped"
    assert not dataset.check.warnings
    np.testing.assert_array_equal(dataset.examples.matrix, rated(PEOPLE).examples.matrix)


def test_leniency_is_measured_on_the_same_people_when_only_the_best_rate_themselves():
    table = by(Manager=0, Self=0.5).filter((pl.col("Source") == "Manager") | (pl.col("goal") > 4))
    assert rated(table).reading.raters.leniency == {"manager": 0, "self": 0.5}


def test_the_outcome_may_stand_on_one_raters_row_alone():
    table = by(Self=1, Manager=0).with_columns(
        pl.when(pl.col("Source") == "Manager").then("met_goals")
    )
    dataset = rated(table)
    assert dataset.reading.raters.leniency["self"] == 1
    np.testing.assert_array_equal(dataset.examples.outcome, rated(PEOPLE).examples.outcome)


def test_raters_own_names_never_reach_the_bundle():
    dataset = rated(by("Reviewer", **{"Maria Garcia": 0, "John Smith": 1}))
    assert len(dataset.examples) == 200
    assert dataset.reading.raters.leniency == {}


def test_an_option_names_a_column_of_raters_that_says_nothing_of_itself():
    table = by("Panel", morning=0, evening=1)
    assert rated(table).reading.raters.header is None
    leniency = rated(table, rater="Panel").reading.raters.leniency
    assert leniency["evening"] - leniency["morning"] == 1
    with pytest.raises(InputError, match="--rater needs several rows"):
        rated(table.head(200), rater="Panel")


def test_reviews_of_different_years_stay_apart():
    table = pl.concat(by(Manager=0, Self=1).with_columns(Year=year) for year in (2024, 2025))
    assert len(rated(table).examples) == 400
