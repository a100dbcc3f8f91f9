import numpy as np
from scipy.special import logit

from staffcast_training.boosting.blend import rescore
from staffcast_training.gokf.selection import search_sample, select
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


def test_a_subset_is_judged_on_rows_that_the_search_never_saw():
    examples, chances = leavers(600, noise=4)
    searched = np.isin(examples.groups, search_sample(examples, 0).groups)

    def flatters_subsets(offered, seed):
        if offered.fields == examples.fields:
            return logit(chances)
        return np.where(searched, 20 * (examples.outcome - 0.5), logit(chances) / 2)

    assert select(examples, 0, flatters_subsets).kept == list(range(len(examples.fields)))
