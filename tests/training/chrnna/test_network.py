import numpy as np
import pytest

from staffcast.errors import StaffcastError
from staffcast_training.chrnna.backend import keras
from staffcast_training.chrnna.encoder import hidden_encoder
from staffcast_training.chrnna.export import export_encoder
from staffcast_training.chrnna.network import DEFAULT_DESIGN, PAPER_DESIGN, Design, build_network


def test_the_papers_layers_have_the_papers_shapes():
    layers = build_network(PAPER_DESIGN, 22, seed=0).layers
    assert [layer.output.shape[1:] for layer in layers[1:8]] == [
        (22, 1),
        (21, 13),
        (20, 26),
        (19, 26),
        (19, 64),
        (19, 64),
        (64,),
    ]


def test_the_default_keeps_every_part_that_the_paper_names():
    kinds = [type(layer).__name__ for layer in build_network(DEFAULT_DESIGN, 22, seed=0).layers]
    parts = ["Conv1D", "Conv1D", "MaxPooling1D", "LSTM", "Attention"]
    assert [kind for kind in kinds if kind in parts] == parts


def test_the_seed_fixes_the_weights():
    first, again, other = (build_network(DEFAULT_DESIGN, 4, seed) for seed in (1, 1, 2))
    levels = np.array([[1, 2, 3, 5]], np.float32)
    assert first(levels) == again(levels) != other(levels)


def test_a_recurrent_layer_that_exports_as_a_loop_is_refused():
    network = build_network(Design(filters=(), units=2, gated=False), 5, seed=0)
    assert isinstance(network.layers[2], keras.layers.SimpleRNN)
    with pytest.raises(StaffcastError, match="LSTM"):
        export_encoder(hidden_encoder(network), np.ones((2, 5), np.float32))
