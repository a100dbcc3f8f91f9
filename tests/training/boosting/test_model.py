"""What keeps the reported figures honest."""

from dataclasses import replace

import numpy as np
from sklearn.metrics import roc_auc_score

from staffcast_training.boosting import model
from staffcast_training.gokf.selection import Search, search_sample
from tests.support.examples import leavers


def test_columns_picked_by_luck_do_not_flatter_the_validation(monkeypatch):
    """Of thousands of columns of noise, those that best suit some rows predict those rows."""
    examples = leavers(400, noise=3000)[0]
    examples = replace(examples, outcome=np.random.default_rng(1).permutation(examples.outcome))
    searched = search_sample(examples, 0)
    luck = (searched.outcome - searched.outcome.mean()) @ searched.matrix[:, 3:]
    luckiest = sorted((3 + np.argsort(-np.abs(luck))[:40]).tolist())
    search = Search((), luckiest, luckiest, clusters=None, groups=searched.groups)
    monkeypatch.setattr(model, "select", lambda *_: search)

    rows, scores = model.fit_attrition(examples, "paper", 0, lambda stage: None).validation
    assert len(rows) > 150
    assert not np.isin(examples.groups[rows], searched.groups).any()
    assert roc_auc_score(examples.outcome[rows], scores) < 0.6


def test_a_refit_learns_from_the_rows_that_the_first_fit_lacked():
    examples, chances = leavers(1200)
    in_first_team = examples.matrix[:, 1] == 0
    first = model.fit_attrition(examples.take(~in_first_team), "paper", 0, lambda stage: None)
    final = first.refit(examples, lambda stage: None)
    team = examples.select(first.columns).matrix[in_first_team]
    before, after = (
        abs(each.predict(team) - chances[in_first_team]).mean() for each in (first, final)
    )
    assert after < 0.1 < before
