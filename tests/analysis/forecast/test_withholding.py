import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from staffcast.analysis.forecast.withholding import (
    enough_contributors,
    enough_people,
    members,
    showable,
)

WITHOUT_IDS = enough_people(np.arange(100))


def groups_of(sizes):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    return members(labels, np.arange(len(labels)))


@given(st.lists(st.integers(1, 12), min_size=1, max_size=8).filter(lambda sizes: sum(sizes) >= 5))
def test_no_difference_of_shown_figures_covers_under_five_people(sizes):
    shown = showable(groups_of(sizes), WITHOUT_IDS)
    rest = sum(sizes) - sum(sizes[group] for group in shown)
    assert all(sizes[group] >= 5 for group in shown)
    assert rest == 0 or rest >= 5
    assert sum(size >= 5 for size in sizes) - len(shown) <= 1  # and no more is hidden than must be


@given(st.lists(st.lists(st.sampled_from([0, 1, 2, 90]), min_size=1, max_size=9), min_size=1))
def test_no_total_that_is_shown_or_left_over_is_mostly_one_persons(amounts):
    parts, groups = np.concatenate(amounts), groups_of(list(map(len, amounts)))
    shown = showable(groups, enough_contributors(np.arange(len(parts)), parts))
    rest = [part for group, own in enumerate(amounts) if group not in shown for part in own]
    for total in [amounts[group] for group in shown] + ([rest] if shown and rest else []):
        assert np.count_nonzero(total) >= 5
        assert max(total) <= 0.75 * sum(total)


def test_the_smallest_safe_group_is_the_one_given_up():
    assert showable(groups_of([9, 1, 6, 20]), WITHOUT_IDS) == {0, 3}
    assert showable(groups_of([9, 3, 6, 2]), WITHOUT_IDS) == {0, 2}
