import joblib
import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from onnx import TensorProto, helper
from sklearn.linear_model import LogisticRegression

from staffcast.inference.session import Session
from staffcast_training.chrnna.backend import keras
from staffcast_training.chrnna.encoder import embed
from staffcast_training.chrnna.export import EMBEDDING, attach_vote
from staffcast_training.chrnna.model import fit_performance
from staffcast_training.chrnna.neighbours import Index, index_prototypes
from staffcast_training.fitted import IR_VERSION, OPSET
from tests.support.examples import rated

TRAINING, _ = rated(600)
FRESH, TRUTH = rated(1000, seed=1)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("performance")
    fit_performance(TRAINING, "default", 0, lambda stage: None).save(folder)
    return folder


def run(path, matrix):
    return Session(path.read_bytes()).run(matrix)


def test_it_learns_what_logistic_regression_cannot(folder):
    line = LogisticRegression().fit(TRAINING.matrix, TRAINING.outcome)
    theirs = np.abs(line.predict_proba(FRESH.matrix)[:, 1] - TRUTH).mean()
    assert np.abs(run(folder / "model.onnx", FRESH.matrix) - TRUTH).mean() < theirs / 2


def test_the_export_answers_as_the_saved_keras_and_scikit_learn_originals_do(folder):
    embeddings = embed(keras.models.load_model(folder / "encoder.keras"), FRESH.matrix)
    original = joblib.load(folder / "knn.joblib").predict(embeddings.astype(np.float64))
    assert_allclose(run(folder / "model.onnx", FRESH.matrix), original, atol=1e-5)


@pytest.mark.parametrize("name", ["encoder.onnx", "model.onnx"])
def test_the_graph_has_a_real_lstm_and_a_fixed_format(folder, name):
    model = onnx.load(folder / name)
    operators = {node.op_type for node in model.graph.node}
    assert operators >= {"Conv", "MaxPool", "LSTM", "Softmax"}
    assert not operators & {"Loop", "CudnnRNN", "CudnnRNNV3"}
    assert (model.ir_version, model.opset_import[0].version) == (IR_VERSION, OPSET)


def test_the_index_holds_no_real_persons_embedding(folder):
    people = run(folder / "encoder.onnx", TRAINING.matrix)
    index = joblib.load(folder / "knn.joblib")
    assert index.n_samples_fit_ <= len(TRAINING) // 10
    assert index.kneighbors(people.astype(np.float64))[0].min() > 1e-4


def test_profiles_of_one_outlier_make_no_prototype():
    crowd = np.random.default_rng(0).normal(size=(200, 2))
    embeddings = np.vstack([crowd, np.full((50, 2), 100)]).astype(np.float32)
    sources = np.append(np.arange(200), np.full(50, 200))
    index = index_prototypes(embeddings, np.full(250, 0.5), sources, 4, seed=0)
    assert index.points.max() < 90


@settings(max_examples=15)
@given(seed=st.integers(0, 999), fades=st.booleans())
def test_tied_neighbours_vote_the_same_in_any_order_and_any_batch(seed, fades):
    random = np.random.default_rng(seed)
    points, chances = random.integers(3, size=(30, 2)).astype(float), random.random(30)
    queries = random.integers(3, size=(8, 2)).astype(np.float32)
    index, reordered = (Index(points[at], chances[at], fades) for at in np.s_[:, ::-1])
    # Where all eight looked up are equally far, there is no margin to tell them from a ninth.
    distances = index.as_estimator().kneighbors(queries.astype(float))[0]
    queries = queries[distances[:, 0] < distances[:, -1]]
    expected = index.vote(queries)
    assert_allclose(voting(reordered).run(queries), expected, atol=1e-6)
    session = voting(index)
    assert_allclose([session.run(row[None])[0] for row in queries], expected, atol=1e-6)


def voting(index):
    """The vote alone, behind an encoder that changes nothing."""
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["rows", 2])]
        for name in ("inputs", EMBEDDING)
    ]
    graph = helper.make_graph([helper.make_node("Identity", ["inputs"], [EMBEDDING])], "as", *ends)
    opsets = [helper.make_opsetid("", OPSET)]
    encoder = helper.make_model(graph, ir_version=IR_VERSION, opset_imports=opsets)
    return Session(attach_vote(encoder, index).SerializeToString())
