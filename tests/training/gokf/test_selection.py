import numpy as np
from scipy.special import logit

from staffcast_training.boosting.blend import rescore
from staffcast_training.gokf.selection import select
from tests.support.examples import leavers


def test_noise_is_dropped_and_every_real_column_kept():
    search = select(leavers(3000, noise=8)[0], 0, rescore)
    assert search.kept[:3] == [0, 1, 2]
    assert len(search.kept) <= 4


def test_a_subset_that_costs_accuracy_is_not_kept():
    examples, chances = leavers(600, noise=4)

    def needs_every_column(offered, seed):
        return logit(chances) * (offered.fields == examples.fields)

    search = select(examples, 0, needs_every_column)
    assert len(search.found) < len(examples.fields)
    assert search.kept == list(np.arange(len(examples.fields)))
