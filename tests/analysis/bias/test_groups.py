from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from staffcast.analysis.bias.grouping import POOLED, UNKNOWN, Grouping
from staffcast.analysis.bias.groups import group_column, group_input
from staffcast.schema.fields import Number

TODAY = date(2025, 6, 15)


def labels(header, cells):
    grouping = group_column(pl.Series(header, cells, pl.String), TODAY)
    return [None if code == UNKNOWN else grouping.labels[code] for code in grouping.codes]


def test_spellings_of_one_group_are_joined_under_the_commonest():
    assert labels("Sex", ["male ", "Male", "Male", "F"]) == ["Male", "Male", "Male", "F"]


@pytest.mark.parametrize(
    "cell", [None, "N/A", "Unknown", "Not specified", "Prefer not to say", "Declined to answer"]
)
def test_people_who_did_not_say_are_unknown(cell):
    assert labels("Ethnicity", ["Asian", cell]) == ["Asian", None]
    assert labels("Ethnicity", [cell]) == [None]


@pytest.mark.parametrize(
    "cell", ["I do not wish to answer", "Keine Angabe", "Non renseigné", "Prefiero no decirlo"]
)
def test_a_withheld_answer_is_no_group_in_any_listed_language(cell):
    assert labels("Sex", ["Non-binary", cell]) == ["Non-binary", None]


@pytest.mark.parametrize("header", ["#", "*", "count"])
def test_any_header_can_group(header):
    assert labels(header, ["b", "a", "B"]) == ["b", "a", "b"]


def test_na_among_regions_is_north_america():
    assert labels("Region", ["NA", "EMEA", "N/A"]) == ["NA", "EMEA", None]


def test_false_is_a_group_and_so_are_numeric_codes():
    assert labels("Disabled", ["true", "false"]) == ["true", "false"]
    assert labels("GenderID", ["0", "1", None]) == ["0", "1", None]


def test_ages_are_banded_but_ready_made_bands_are_kept():
    assert labels("Age", ["29", "39", "40", "71", ""]) == [
        "Under 30",
        "30 to 39",
        "40 to 49",
        "60 or more",
        None,
    ]
    assert labels("Age", ["18-24", "25-34"]) == ["18-24", "25-34"]


@pytest.mark.parametrize(
    "cells",
    [
        ("1985-06-15", "1985-06-16"),
        ("06/15/85", "06/16/85"),
        ("15.06.1985", "16.06.1985"),
        ("31213", "31214"),
        ("1985", "1986"),
    ],
)
def test_birth_dates_become_ages_on_the_day(cells):
    assert labels("DOB", cells) == ["40 to 49", "30 to 39"]


def test_words_for_age_and_birth_come_from_the_vocabulary():
    assert labels("Возраст", ["29", "45"]) == ["Under 30", "40 to 49"]
    assert labels("Over 40", ["0", "1"]) == ["0", "1"]


def test_other_quantities_are_cut_into_quarters_at_round_numbers():
    cells = [f"${pay:,}" for pay in range(30_017, 70_017, 100)]
    assert list(dict.fromkeys(labels("Pay", cells))) == [
        "Under 40,000",
        "40,000 to 49,999",
        "50,000 to 59,999",
        "60,000 or more",
    ]


@given(
    st.lists(st.floats(-1e6, 1e6, width=32) | st.sampled_from([0, np.nan]), min_size=1, max_size=80)
)
def test_bands_of_any_input_keep_every_row_and_their_order(values):
    column = np.sort(np.array(values, np.float32))
    grouping = group_input(Number(name="x", header="x", low=0, high=1), column, 7)
    assert grouping.totals().sum() == len(column)
    assert (np.diff(grouping.codes) >= 0).all()


def test_whoever_is_unknown_in_either_column_is_unknown_in_both_together():
    sex = Grouping.of("Sex", "FM", np.array([0, 1, UNKNOWN, 1]))
    both = sex.cross(Grouping.of("Race", "AB", np.array([1, 0, 0, UNKNOWN])))
    assert both.labels == ("F and B", "M and A")
    assert both.codes.tolist() == [0, 1, UNKNOWN, UNKNOWN]


@given(st.lists(st.integers(1, 12), min_size=1, max_size=8))
def test_after_pooling_no_group_is_small_and_few_people_are_left_out(sizes):
    codes = np.repeat(range(len(sizes)), sizes)
    pooled = Grouping.of("Team", "ABCDEFGH", codes).pooled(np.arange(len(codes)), 5, most_groups=4)
    assert (pooled.totals() >= 5).all()
    assert (pooled.codes == UNKNOWN).sum() < 5
    assert len(set(pooled.labels) - {POOLED}) <= 4
