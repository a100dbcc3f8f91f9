import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from staffcast_training.gokf.clusters import filtered
from staffcast_training.gokf.kuwahara import kuwahara
from tests.support.examples import leavers


def down(*values):
    return kuwahara(np.array(values, np.float32)[:, None])[:, 0]


def test_it_smooths_but_not_across_an_edge():
    assert_array_equal(down(1, 2, 10, 12), [1.5, 1.5, 11, 11])


def test_a_blank_stays_blank_and_is_nobodys_neighbour():
    assert_array_equal(down(5, np.nan, 1, 3), [5, np.nan, 2, 2])


@given(st.lists(st.integers(-50, 50), min_size=2, max_size=12))
def test_each_value_becomes_the_mean_of_its_less_varied_run(values):
    runs = [[values[at : at + 2] for at in (row - 1, row) if at >= 0] for row in range(len(values))]
    expected = [np.mean(min((run for run in two if len(run) == 2), key=np.var)) for two in runs]
    assert_allclose(down(*values), expected)


def test_only_numbers_are_filtered_and_outcomes_play_no_part():
    examples, _ = leavers(200)
    smooth = filtered(examples)
    before = examples.take(smooth.groups)
    assert_array_equal(smooth.matrix[:, 1:], before.matrix[:, 1:])
    assert_array_equal(smooth.outcome, before.outcome)
    assert np.nanmax(np.abs(smooth.matrix[:, 0] - before.matrix[:, 0])) > 0

    examples.outcome[:] = np.sort(examples.outcome)
    assert_array_equal(filtered(examples).matrix, smooth.matrix)
