import numpy as np
import pytest

from staffcast.bundle.reading import Reading
from staffcast.errors import InputError
from staffcast.intake.outcomes import known_outcomes, named_resignations, resignations

REASONS = ["Resigned - pay", "resigned", "Retired", "Involuntary", "Voluntary", "V01", "1", "10"]


def read(header, cells, positive=(), trained=()):
    reading = Reading(target=header.upper(), positive=trained)
    found = known_outcomes("attrition", header, cells, positive, reading)
    return [None if np.isnan(each) else int(each) for each in found]


def test_cells_of_any_type_are_read_and_a_blank_is_unknown():
    assert read("left", [True, "no", 1.0, 0, None, "NA"]) == [1, 0, 1, 0, None, None]
    assert read("status", ["Terminated", "Active", "On leave"]) == [1, 0, 0]
    assert read("status", ["Active", "active"]) == [0, 0]


@pytest.mark.parametrize(
    ("header", "cells"),
    [("stayed", ["yes", "no"]), ("Active", [1, 1]), ("result", ["Stay", "Leave"])],
)
def test_stayers_are_never_taken_for_leavers_or_the_reverse(header, cells):
    with pytest.raises(InputError, match="--positive"):
        read(header, cells)


def test_what_meant_yes_in_training_still_does():
    assert read("stayed", ["yes", "no"], trained=["0"]) == [0, 1]
    assert read("stayed", ["yes", "yes"], trained=["0"]) == [0, 0]
    assert read("status", ["Resigned", "Dismissed"], trained=["resigned"]) == [1, 0]
    assert read("status", ["A", "B"], trained=["a"], positive=["B"]) == [0, 1]
    with pytest.raises(InputError, match="--positive"):
        read("status", ["X", "Y"], trained=["a"])


@pytest.mark.parametrize(
    ("value", "counted"),
    [
        ("Resigned", ["Resigned - pay", "resigned"]),
        ("resign", ["Resigned - pay", "resigned"]),
        ("=Resigned", ["resigned"]),
        ("voluntary", ["Voluntary"]),
        ("V", ["V01"]),
        ("1", ["1"]),
        ("Re", []),
        ("", []),
    ],
)
def test_a_resignation_is_matched_by_its_start(value, counted):
    assert resignations(REASONS, [value]) == counted


def test_a_resignation_that_nobody_has_is_refused_without_quoting_rare_reasons():
    with pytest.raises(InputError, match=r"never holds 'Quit', only 'Retired', 1 other value\."):
        named_resignations("why", {"Retired": 5, "Moved to Leeds": 1}, ["Quit"])
    assert named_resignations("voluntary", {"Y": 5, "N": 5}, ["yes"]) == ["Y"]
