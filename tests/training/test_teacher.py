from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

from staffcast_training.teacher import Member, fit_teacher, invent_profiles
from tests.support.examples import rated


def test_a_member_that_only_memorises_gets_no_say():
    examples, _ = rated(2000, ratings=12)
    examples = replace(examples, outcome=np.random.default_rng(0).permutation(examples.outcome))
    members = [Member(LogisticRegression()), Member(DecisionTreeClassifier(random_state=0))]
    teacher = fit_teacher(members, examples.matrix, examples.outcome, examples.folds(5, 0), 0)
    assert not any(isinstance(model, DecisionTreeClassifier) for model in teacher.models)
    assert roc_auc_score(examples.outcome, teacher.out_of_fold) < 0.53


@given(groups=st.lists(st.integers(0, 9), min_size=30, max_size=30), seed=st.integers(0, 99))
def test_folds_cover_every_row_once_and_keep_groups_whole(groups, seed):
    examples = replace(rated(30)[0], groups=np.array(groups))
    folds = list(examples.folds(3, seed))
    assert sorted(np.concatenate([valid for _, valid in folds])) == list(range(30))
    for train, valid in folds:
        assert not set(examples.groups[train]) & set(examples.groups[valid])


def test_a_profile_swaps_the_share_asked_for_and_keeps_values_in_their_columns():
    matrix = np.arange(4000, dtype=np.float32).reshape(400, 10)
    profiles, sources = invent_profiles(matrix, 2000, 0, shares=[0.25])
    assert 0.23 < (profiles != matrix[sources]).mean() < 0.27
    assert (profiles % 10 == np.arange(10)).all()
