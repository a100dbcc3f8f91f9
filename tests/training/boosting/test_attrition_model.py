import joblib
import numpy as np
import onnx
import pytest
from numpy.testing import assert_allclose

from staffcast.inference.session import Session
from staffcast_training.boosting.export import compile_trees, probes
from staffcast_training.boosting.recipes import fit_default, fit_paper
from staffcast_training.boosting.trees import fit_published
from staffcast_training.fitted import IR_VERSION, OPSET
from tests.support.examples import MIXED, leavers


@pytest.fixture(scope="module", params=[fit_default, fit_paper])
def trees(request):
    return request.param(leavers(800)[0], 0, lambda stage: None)[0]


def served(trees, matrix, fields=MIXED):
    return Session(compile_trees(trees, fields).SerializeToString()).run(matrix)


def test_the_probabilities_are_near_the_truth(trees):
    fresh, chances = leavers(2000, seed=1)
    error = np.abs(served(trees, fresh.matrix) - chances).mean()
    assert error < np.abs(chances.mean() - chances).mean() / 3


def test_the_export_agrees_on_blanks_categories_and_at_every_threshold(trees):
    rows = leavers(300, seed=2)[0].matrix
    awkward = probes(trees, MIXED, rows)
    assert np.isnan(awkward).any(axis=0).all()
    assert (np.diff(np.unique(awkward[:, 0])[:-1]) < 1e-7).sum() > 20  # neighbouring float32s
    matrix = np.vstack([rows, awkward])
    assert_allclose(served(trees, matrix), trees.predict_proba(matrix)[:, 1], atol=1e-5)


def test_the_format_is_fixed_for_older_runtimes(trees):
    model = compile_trees(trees, MIXED)
    onnx.checker.check_model(model, full_check=True)
    assert (model.ir_version, model.opset_import[0].version) == (IR_VERSION, OPSET)


def test_the_pickle_needs_nothing_from_staffcast(trees, tmp_path):
    joblib.dump(trees, tmp_path / "gbt.joblib")
    assert b"staffcast" not in (tmp_path / "gbt.joblib").read_bytes()


def test_a_threshold_between_neighbouring_float32s_still_parts_them():
    examples = leavers(100)[0].select([0])
    low = np.nextafter(np.float32(1000), np.inf, dtype=np.float32)  # its midpoint rounds upwards
    examples.matrix[:, 0] = np.where(examples.outcome, np.nextafter(low, np.inf), low)
    chances = served(fit_published(examples, 0), examples.matrix, examples.fields)
    assert ((chances > 0.5) == examples.outcome).all()
