import numpy as np
import pytest

from staffcast.errors import StaffcastError
from staffcast_training.chrnna.backend import keras
from staffcast_training.chrnna.blanks import fill, fit_filling
from staffcast_training.chrnna.encoder import hidden_encoder
from staffcast_training.chrnna.export import export_encoder
from staffcast_training.chrnna.network import DEFAULT_DESIGN, PAPER_DESIGN, Design, build_network


def correlated(ratings, rows=500):
    random = np.random.default_rng(0)
    levels = 3 + random.normal(size=(rows, 1)) + random.normal(0, 0.5, (rows, ratings))
    return levels.round().clip(1, 5).astype(np.float32)


def filling(ratings):
    return fit_filling(correlated(ratings))


@pytest.mark.parametrize("design", [PAPER_DESIGN, DEFAULT_DESIGN])
def test_a_blank_is_filled_from_the_other_ratings_as_the_teacher_fills_it(design):
    whole = correlated(8)
    blank = np.random.default_rng(1).random(whole.shape) < 0.15
    levels = np.where(blank, np.float32(np.nan), whole)
    filled = fill(levels, fit_filling(levels))
    assert (filled[~blank] == whole[~blank]).all()
    assert (filled - whole)[blank].std() < 0.7 * whole.std()
    network = build_network(design, fit_filling(levels), seed=0)
    np.testing.assert_allclose(network(levels), network(filled), atol=1e-5)


def test_the_papers_layers_have_the_papers_shapes():
    layers = build_network(PAPER_DESIGN, filling(22), seed=0).layers
    assert [layer.output.shape[1:] for layer in layers[2:9]] == [
        (22, 1),
        (21, 13),
        (20, 26),
        (19, 26),
        (19, 64),
        (19, 64),
        (64,),
    ]


def test_the_default_keeps_every_part_that_the_paper_names():
    kinds = [type(layer).__name__ for layer in build_network(DEFAULT_DESIGN, filling(22), 0).layers]
    parts = ["Conv1D", "Conv1D", "MaxPooling1D", "LSTM", "Attention"]
    assert [kind for kind in kinds if kind in parts] == parts


def test_the_seed_fixes_the_weights():
    first, again, other = (build_network(DEFAULT_DESIGN, filling(4), seed) for seed in (1, 1, 2))
    levels = np.array([[1, 2, 3, 5]], np.float32)
    assert first(levels) == again(levels) != other(levels)


def test_a_recurrent_layer_that_exports_as_a_loop_is_refused():
    network = build_network(Design(filters=(), units=2, gated=False), filling(5), seed=0)
    assert isinstance(network.layers[3], keras.layers.SimpleRNN)
    with pytest.raises(StaffcastError, match="LSTM"):
        export_encoder(hidden_encoder(network), np.ones((2, 5), np.float32))
