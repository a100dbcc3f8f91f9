import numpy as np
from sklearn.metrics import roc_auc_score

from staffcast.schema.fields import Category
from staffcast_training.boosting.combinations import Combinations, suits
from tests.support.examples import MIXED


def test_it_is_asked_only_about_small_tables_of_many_categories():
    survey = [Category(name=f"q{n}", header=f"q{n}", categories=("a", "b")) for n in range(10)]
    assert suits(survey, 800)
    assert not suits(survey, 50_000)
    assert not suits(MIXED, 800)


def test_it_learns_a_combination_takes_blanks_and_leaves_no_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matrix = np.random.default_rng(0).integers(4, size=(600, 3)).astype(np.float32)
    outcome = ((matrix[:, 0] + matrix[:, 1]) % 4 == 0).astype(np.int8)
    matrix[::7, 2] = np.nan
    model = Combinations(coded=[0, 1, 2], seed=0).fit(matrix[:300], outcome[:300])
    assert roc_auc_score(outcome[300:], model.predict_proba(matrix[300:])[:, 1]) > 0.95
    assert list(tmp_path.iterdir()) == []
