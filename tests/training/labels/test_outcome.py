import pytest

from staffcast.errors import InputError
from staffcast_training.labels.outcome import read_outcome
from tests.training.tables import column


def read(header, cells, task="attrition", positive=()):
    return read_outcome(task, column(header, cells * 5), positive)[0][: len(cells)].tolist()


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Attrition", ["Yes", "no"]),
        ("outcome", ["1", "0"]),
        ("a_quitte", ["Oui", "Non"]),
        ("inactive", ["TRUE", "false"]),
        ("attrition_status", ["1", "0"]),
        ("status", ["Terminated", "ACTIVE"]),
    ],
)
def test_a_plain_outcome_needs_no_option(header, cells):
    assert read(header, cells) == [True, False]


@pytest.mark.parametrize(
    ("task", "header", "cells"),
    [
        ("attrition", "active", ["1", "0"]),
        ("attrition", "Stayed", ["yes", "no"]),
        ("attrition", "ISACTIVE", ["yes", "no"]),
        ("attrition", "status", ["1", "0"]),
        ("attrition", "not_terminated", ["1", "0"]),
        ("attrition", "left", ["1", "2"]),
        ("attrition", "status", ["Terminated", "Active", "Unknown"]),
        ("performance", "missed_goals", ["yes", "no"]),
        ("performance", "class", ["A", "B"]),
    ],
)
def test_an_unclear_outcome_is_never_guessed(task, header, cells):
    with pytest.raises(InputError, match=f"{header} holds .* --positive"):
        read(header, cells, task)


def test_positive_names_values_in_any_spelling():
    assert read("active", ["Yes", "No", "N"], positive=["0"]) == [False, True, True]
    assert read("grade", ["A", "b", "C"], "performance", ["a", "B"]) == [True, True, False]
    with pytest.raises(InputError, match="never holds 'D', only 'A', 'B'"):
        read("grade", ["A", "B"], positive=["D"])


def test_a_message_lists_no_value_that_few_people_hold():
    with pytest.raises(InputError, match=r"holds 'A', 2 other values\."):
        read_outcome("attrition", column("grade", ["A"] * 5 + ["one", "two"]), ())


def test_a_blank_is_not_a_no():
    with pytest.raises(InputError, match="blank is not read as a no"):
        read("left", ["yes", None])


def test_dates_as_the_target_point_to_the_date_options():
    with pytest.raises(InputError, match="--exited 'Exit Date'"):
        read("Exit Date", ["2020-01-31", "2021-05-06", "2022-02-02", None])
